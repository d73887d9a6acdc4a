"""Every overload that clang's full header declares for the device has a definition."""

import re
import subprocess
import unittest

import pyopencl as cl

from conformance.harness.arrays import queue
from conformance.harness.host import CLANG

DECLARATION = re.compile(r"^.-FunctionDecl .* (\w+) '[^'(]+\(([^'()]*)\)[^']*'", re.MULTILINE)

Overload = tuple[str, list[str]]


def capabilities(version: str) -> list[str]:
    device = queue().device
    features = [feature.name for feature in device.opencl_c_features
                if version == "CL3.0" or "dot_product" in feature.name]
    return device.extensions.split() + features


def declarations(version: str) -> list[Overload]:
    """The name and the parameter types of each overload."""
    names = capabilities(version)
    command = [CLANG, "-cc1", "-triple", "spir64", "-x", "cl", f"-cl-std={version}",
               "-cl-ext=-all" + "".join(",+" + name for name in names),
               *(f"-D{name}=1" for name in names), "-ast-dump", "-"]
    dump = subprocess.run(command, input="#include <opencl-c.h>", text=True, check=True,
                          stdout=subprocess.PIPE).stdout
    return [(name, [] if types == "void" else types.split(", "))
            for name, types in DECLARATION.findall(dump)
            # The header also declares, by mistake, writes to a read-only image.
            if "..." not in types and not ("write" in name and "read_only" in types)]


def kernel_that_calls(overloads: list[Overload]) -> str:
    """Images and samplers must be parameters. A variable of each other type will do."""
    types = sorted({kind for _, kinds in overloads for kind in kinds})
    names = {kind: f"a{number}" for number, kind in enumerate(types)}
    parameters = [f"{kind.removeprefix('__private')} {name}" for kind, name in names.items()
                  if re.search("image|sampler", kind)]
    lines = [f"{kind} {name};" for kind, name in names.items()
             if not re.search("image|sampler", kind)]
    lines += [f"{name}({', '.join(names[kind] for kind in kinds)});" for name, kinds in overloads]
    return ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            f"kernel void test({', '.join(parameters)}) {{\n" + "\n".join(lines) + "}")


class OverloadTest(unittest.TestCase):
    def check(self, version: str, overloads: list[Overload]) -> None:
        program = cl.Program(queue().context, kernel_that_calls(overloads))
        self.assertEqual(program.build(f"-w -cl-std={version}").kernel_names, "test")

    def test_every_version(self) -> None:
        newest = declarations("CL3.0")
        self.assertGreater(len(newest), 10000)
        self.check("CL3.0", newest)
        known = {(name, *kinds) for name, kinds in newest}
        self.check("CL1.2", [(name, kinds) for name, kinds in declarations("CL1.2")
                             if (name, *kinds) not in known])

    def test_each_name_exists_in_older_versions(self) -> None:
        for version in "CL1.0", "CL1.1", "CL1.2":
            self.check(version, list(dict(declarations(version)).items()))

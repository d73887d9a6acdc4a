"""The direction of includes, and what only some folders may know."""

import graphlib
import re
import unittest
from collections import defaultdict

from conformance.harness.host import LLVM_VERSION
from conformance.harness.paths import ROOT

# Each folder may include those before it in its list.
LAYERS = {
    "": "kernels compiler device icd",
    "device": "base options report core progress engines host model check debug",
    "compiler": "base ir target passes llvm codegen front",
    "compiler/front": "common source calls optimize import",
    "icd": "runtime api launcher",
}
SOURCES = {str(path.relative_to(ROOT)): path.read_text()
           for top in ("compiler", "device", "icd") for path in (ROOT / top).rglob("*")
           if path.suffix in (".c", ".h", ".def")}


def includes():
    for name, text in SOURCES.items():
        for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
            yield name.split("/"), included.split("/")


def partings():
    """For each include between folders: the folder that holds both, and the two inside it."""
    for name, included in includes():
        for depth, (own, other) in enumerate(zip(name[:-1], included[:-1])):
            if own != other:
                yield "/".join(name[:depth]), own, other, "/".join(name)
                break


def files_with(pattern):
    return [name for name, text in SOURCES.items() if re.search(pattern, text)]


class Layout(unittest.TestCase):
    def test_includes_follow_the_layers(self):
        for parent, own, other, name in partings():
            if order := LAYERS.get(parent, "").split():
                self.assertLess(order.index(other), order.index(own), f"{name} includes {other}")

    def test_no_folders_include_each_other(self):
        uses = defaultdict(set)
        for parent, own, other, _ in partings():
            uses[parent, own].add((parent, other))
        self.assertGreater(len(list(graphlib.TopologicalSorter(uses).static_order())), 20)

    def assert_only_in(self, pattern, *folders):
        names = files_with(pattern)
        self.assertTrue(names)
        self.assertEqual([name for name in names if not name.startswith(folders)], [])

    def test_only_the_driver_sees_opencl(self):
        self.assert_only_in(r"#include <CL/", "icd/")

    def test_only_the_front_end_and_the_code_generator_see_llvm(self):
        self.assert_only_in(r"#include <llvm", "compiler/llvm/", "compiler/front/",
                            "compiler/codegen/")

    def test_only_the_target_knows_the_instruction_set(self):
        self.assert_only_in(r"(?i)x86|\bavx|\bsse\d?\b|_mm_|intrin\.h|cpuid|__builtin_cpu",
                            "compiler/target/", "compiler/codegen/x86_64/")
        self.assert_only_in(r"(?i)aarch64|arm64|\bneon\b",
                            "compiler/target/", "compiler/codegen/aarch64/")

    def test_one_line_has_the_version_of_llvm(self):
        named = re.compile(rf"(clang|llvm|opt)[-a-z]*{LLVM_VERSION}\b", re.IGNORECASE)
        paths = [ROOT / "dev", *ROOT.glob(".dev/*"), *(
            path for top in ("compiler", "device", "icd", "conformance")
            for path in (ROOT / top).rglob("*") if path.suffix in (".c", ".h", ".py", ".cmake")
            or path.name == "CMakeLists.txt")]
        self.assertEqual([path for path in paths if named.search(path.read_text())], [])

"""Heddle beside what else a process may have: other drivers, another locale, fewer CPUs."""

import os
import sys
from pathlib import Path

from conformance.harness.commands import CommandTest
from conformance.harness.paths import LAUNCHER

VENDORS = Path("/etc/OpenCL/vendors")

# Each source is new, so that every platform has to load its compiler.
PRELUDE = r"""
import locale, sys, uuid, numpy as np, pyopencl as cl

def compute(platform):
    queue = cl.CommandQueue(cl.Context(platform.get_devices()))
    source = 'kernel void k%s(global float *p) { *p *= 1.25f; printf("%%.2f\\n", *p); }'
    kernel, = cl.Program(queue.context, source % uuid.uuid4().hex).build().all_kernels()
    value = np.full(1, 3, np.float32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=value)
    kernel(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, value, buffer)
    assert value == 3.75
"""

COMMA_LOCALE = """
    LC_NUMERIC
    decimal_point ","
    thousands_sep "."
    grouping 3
    END LC_NUMERIC
"""


class Neighbours(CommandTest):
    def test_with_pocl_and_its_llvm_in_either_order(self) -> None:
        if not (VENDORS / "pocl.icd").exists():
            self.skipTest("PoCL is not installed")
        self.write("pocl.icd", (VENDORS / "pocl.icd").read_text())
        self.write("heddle.icd", str(LAUNCHER.resolve().with_name("libheddle.so")))
        script = PRELUDE + """
platforms = sorted(cl.get_platforms(), key=lambda each: each.name, reverse=sys.argv[1] == "pocl")
for platform in *platforms, platforms[0]:
    compute(platform)"""
        settings = {"OCL_ICD_VENDORS": str(self.folder), "POCL_CACHE_DIR": str(self.folder)}
        for first in "heddle", "pocl":
            run = self.command(sys.executable, "-c", script, first, env=settings)
            self.assertEqual((run.returncode, run.stdout), (0, "3.75\n" * 3), run.stderr)

    def test_a_decimal_comma_changes_nothing_and_no_temporary_file_stays(self) -> None:
        if not Path("/usr/share/i18n/charmaps").exists():
            self.skipTest("the sources of locales are not installed")
        self.command("localedef", "--force", "-i", "./" + self.write("source", COMMA_LOCALE),
                     "./comma")
        (self.folder / "temporary").mkdir()
        run = self.python(PRELUDE + """
locale.setlocale(locale.LC_NUMERIC, "comma")
compute(cl.get_platforms()[0])
print(locale.format_string("%.1f", 0.5))""", env={"LOCPATH": ".", "TMPDIR": "temporary"})
        self.assertEqual(run.stdout, "3.75\n0,5\n", run.stderr)
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])

    def test_the_device_has_no_more_cores_than_the_process_may_use(self) -> None:
        one = str(min(os.sched_getaffinity(0)))
        run = self.command("taskset", "--cpu-list", one, LAUNCHER, "clinfo", "--raw", "--prop",
                           "CL_DEVICE_MAX_COMPUTE_UNITS")
        self.assertRegex(run.stdout, r"COMPUTE_UNITS +1\n")

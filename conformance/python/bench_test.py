"""Every kernel of the benchmark gives the right result at its small size."""

import subprocess
import sys
import unittest

from conformance.bench.compare import KERNEL_SUITES, kernel_names
from conformance.harness.host import is_arm64
from conformance.harness.paths import LAUNCHER


class BenchmarkKernels(unittest.TestCase):
    def check(self, *flags: str) -> None:
        for suite in KERNEL_SUITES:
            with self.subTest(suite):
                names = kernel_names(suite)
                worker = [sys.executable, "-m", "conformance.bench.throughput", suite, "once"]
                run = subprocess.run(
                    [LAUNCHER, *flags, *worker, *names], capture_output=True, text=True
                )
                self.assertEqual(run.returncode, 0, run.stderr)
                self.assertEqual(len(run.stdout.splitlines()), len(names))

    def test_vector_engine(self) -> None:
        self.check()

    def test_interpreter(self) -> None:
        self.check("--engine", "interpreter")

    def test_no_false_alarm(self) -> None:
        self.check("--check")

    def test_every_dropped_barrier_is_reported(self) -> None:
        seeder = [sys.executable, "-m", "conformance.bench.seeded", "--kind=barrier"]
        run = subprocess.run(seeder, capture_output=True, text=True)
        self.assertEqual((run.returncode, run.stderr), (0, ""), run.stdout)

    def test_an_older_instruction_set(self) -> None:
        self.check("--instruction-set", "neon" if is_arm64() else "avx2")

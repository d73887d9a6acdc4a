"""The checkers report just the faults that are marked in conformance/checks/*.cl.

A comment `// KIND` or `// KIND: WORDS` marks each line that a kernel's reports must name, and the
words must be in them. A kernel with no mark, in itself or in a function that it calls, must
raise no alarm. A comment `// global=N` before a kernel gives its range; groups have 64 work-items.
"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from conformance.harness.paths import LAUNCHER, ROOT

FOLDER = ROOT / "conformance/checks"
KINDS = "out of bounds|data race|uninitialized|barrier divergence|unfinished copy|bad number"
MARK = re.compile(rf"// ({KINDS})(?:: (.*))?$")

Mark = tuple[str, int, str]  # the kind, the line and the words


def launch_all(path: Path) -> None:
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    source = path.read_text()
    program = cl.Program(context, source).build(["-cl-std=CL3.0", "-w", "-I", str(FOLDER)])
    for size, name in re.findall(r"(?:// global=(\d+)\n)?KERNEL\((\w+)\)", source):
        arrays = np.zeros(4096, np.int32), np.arange(4096, dtype=np.int32)
        buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in arrays]
        getattr(program, name)(queue, (int(size or 64),), (64,), *buffers).wait()


def marks_by_kernel(path: Path) -> dict[str, list[Mark]]:
    """A mark outside any kernel belongs to the next that calls its function."""
    marks: dict[str, list[Mark]] = {}
    waiting: dict[str, list[Mark]] = {}
    owner: list[Mark] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if start := re.match(r"KERNEL\((\w+)\)", line):
            owner = marks[start[1]] = []
        elif start := re.match(r"\w+ (\w+)\(", line):
            owner = waiting[start[1]] = []
        else:
            for function in [name for name in waiting if f"{name}(" in line]:
                owner += waiting.pop(function)
        if mark := MARK.search(line):
            owner.append((mark[1], number, mark[2] or ""))
    return marks


def reports_of(path: Path, flags: Iterable[str]) -> list[Any]:
    with tempfile.NamedTemporaryFile("r") as log:
        command = [str(LAUNCHER), "--check", "--log", log.name, "--log-format", "json", *flags]
        command += [sys.executable, "-m", "conformance.python.checkers_test", str(path)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert (result.returncode, result.stderr) == (1, ""), result
        return [json.loads(line) for line in log][:-1]


class Checkers(unittest.TestCase):
    def compare(self, name: str, *flags: str) -> None:
        path = FOLDER / f"{name}.cl"
        reports = reports_of(path, flags)
        for kernel, marks in marks_by_kernel(path).items():
            with self.subTest(kernel, flags=flags):
                own = [report for report in reports if report["kernel"] == kernel]
                named = {(r["kind"], n["line"]) for r in own for n in r["notes"] if "line" in n}
                summaries = json.dumps(own)
                self.assertNotIn("incomplete check", summaries)
                self.assertEqual(named, {(kind, line) for kind, line, _ in marks}, summaries)
                for _, _, words in marks:
                    self.assertIn(words, summaries)

    def test_bounds(self) -> None:
        self.compare("bounds")

    def test_uninitialized(self) -> None:
        self.compare("uninitialized")

    def test_barriers(self) -> None:
        self.compare("barriers")

    def test_races(self) -> None:
        self.compare("races")

    def test_atomics(self) -> None:
        self.compare("atomics")

    def test_numbers(self) -> None:
        self.compare("numbers", "--check=numbers")

    def test_races_are_found_in_any_schedule(self) -> None:
        for name in "races", "atomics":
            self.compare(name, "--check=races", "--scheduler=random", "--sub-group-size=8")


if __name__ == "__main__":
    launch_all(Path(sys.argv[1]))

"""Run the kernel cases: small kernels with known answers.

A case is a file with `kernel void test(global int *out, global const int *in)`; out holds 4096
zeros and in[i] = i. Its comments say the rest:

    // global=64 local=32     the range; commas for more dimensions; offset= is optional
    // words=8192             another size for out and in
    // input: i * i           another in[i], as Python
    // options: -cl-std=CL3.0 build options
    // flags: --timeout 1     further options for the launcher
    // expect: [1, 2] * 8     a Python list: the start of out, zeros after it (or NAME.out does)
    // report: data race      words that stderr must hold, and FILE:LINE of each `// here` line

The reports of the cases in faults/ are asked for only under --check.
"""

import argparse
import re
import sys
from array import array
from functools import cache
from pathlib import Path

from conformance.harness.host import FEATURES, instruction_sets
from conformance.harness.paths import ROOT
from conformance.harness.server import Job, Server

CASES = ROOT / "conformance/cases"
SIZE = 4096
SKIPPED = 77  # the exit status that CTest shows so


def words(data: bytes) -> list[int]:
    return array("i", data).tolist()


@cache
def input_bytes(formula: str, size: int) -> bytes:
    return array("I", eval(f"[({formula}) % 2**32 for i in range({size})]")).tobytes()


def first_difference(got: list[int], wanted: list[int]) -> str:
    wrong = [i for i, (have, want) in enumerate(zip(got, wanted, strict=True)) if have != want]
    if not wrong:
        return ""
    return f"out[{wrong[0]}] is {got[wrong[0]]}, not {wanted[wrong[0]]} ({len(wrong)} wrong)"


class Case:
    def __init__(self, path: Path, source: str = "") -> None:
        self.path = path
        self.source = source or path.read_bytes().decode()
        self.report = self.field("report")
        self.size = int(self.field("words") or SIZE)

    def field(self, name: str) -> str:
        pattern = rf"^\ufeff?//(?:.*?\b{name}=([\d,]+)| {name}: (.*))"
        match = re.search(pattern, self.source, re.MULTILINE)
        return (match[1] or match[2]).strip() if match else ""

    def job(self) -> Job:
        extents = (self.field(name).split(",") for name in ("global", "local", "offset"))
        sizes, local, offset = (tuple(int(n) for n in extent if n) for extent in extents)
        given = input_bytes(self.field("input") or "i", self.size)
        options = self.field("options")
        return Job(self.source, options, sizes, local, offset, bytes(len(given)), given)

    def expected(self) -> list[int]:
        formula = self.field("expect")
        values = eval(formula) if formula else self.path.with_suffix(".out").read_text().split()
        return [int(value) for value in values] + [0] * (self.size - len(values))

    def check_result(self, server: Server) -> str:
        outcome = server.run(self.job())
        if problem := outcome.problem():
            server.stop()
            return problem
        return first_difference(words(outcome.out), self.expected())

    def check_report(self, server: Server) -> str:
        outcome = server.run(self.job())
        if outcome.death:
            return outcome.problem()
        status, last_words = server.stop()
        text = outcome.messages + last_words
        lines = enumerate(self.source.splitlines(), 1)
        marked = [number for number, line in lines if line.endswith("// here")]
        missing = [f"line {number}" for number in marked if not re.search(rf"\D:{number}\b", text)]
        missing += [repr(self.report)] * (self.report not in text)
        missing += ["the exit status 1"] * (status != 1)
        return f"the report lacks {', '.join(missing)}\n{text}" if missing else ""


def run_cases(cases: list[Case], flags: str) -> int:
    """Prints each failure, and returns their number."""
    shared, ran, failed = Server(flags), 0, 0
    for case in cases:
        reports = case.report and (case.path.parent.name != "faults" or "--check" in flags)
        if case.report and not reports and not case.field("expect"):
            continue
        alone = reports or case.field("flags")
        server = Server(f"{flags} {case.field('flags')}") if alone else shared
        problem = case.check_report(server) if reports else case.check_result(server)
        if alone:
            server.stop()
        if problem:
            print(f"{case.path.parent.name}/{case.path.name}: {problem}", flush=True)
        ran, failed = ran + 1, failed + bool(problem)
    status, last_words = shared.stop()
    if status:
        print(f"the process ends with status {status}\n{last_words}")
    print(f"heddle {flags}: {ran - failed} passed, {failed} failed")
    return failed + bool(status) + (not ran)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev cases", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="*", metavar="CASE_OR_FOLDER", default=[CASES])
    parser.add_argument("--flags", default="", help="for the launcher, as in --flags='--seed 3'")
    options = parser.parse_args()
    for name in FEATURES.keys() - instruction_sets():
        if re.search(rf"--instruction-set[ =]{name}\b", options.flags):
            print(f"skipped, since this machine lacks {name}")
            return SKIPPED
    roots = [Path(name) if Path(name).exists() else CASES / name for name in options.targets]
    if unknown := [str(root) for root in roots if not root.exists()]:
        parser.error(f"no such case or folder: {', '.join(unknown)}")
    paths = [p for root in roots for p in sorted(root.rglob("*.cl")) or [root]]
    return int(run_cases([Case(path) for path in paths], options.flags) > 0)


if __name__ == "__main__":
    sys.exit(main())

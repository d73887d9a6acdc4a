"""Run the tests of the compiler's passes: small modules of SIMT IR, with what a pass makes of them.

A test is a file PASS/NAME.ir in conformance/passes. It has a module, then a line `; after PASS`,
and then what `heddle --dump passes` prints for that pass, without the signature; or it ends with
`; after PASS: no change`. That line may name a later pass, whose result shows the effect better.
Comments in the module may describe the variant:

    ; local=16,4    the local size; without it, 64
    ; width=0       the lanes in a sub-group, or 0 to let the passes choose; without it, 8
    ; large=1       objects may have 2 GB or more
    ; faithful=1    the variant is for the checkers, and so for the interpreter; 2 interleaves too

Every pass must have tests, and one of them must fail when an optional pass is turned off.
"""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

from conformance.harness.paths import BUILD
from conformance.passes.table import OPTIONAL, PASSES, changes

HERE = Path(__file__).resolve().parent
UNINTERESTING = re.compile(r"^(kernel name=.*| +parameter .*|)\n", re.MULTILINE)


class PassTest:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.module, mark, rest = path.read_text().partition("; after ")
        self.expected = mark + rest
        self.shown = match[0] if (match := re.match(r"\w+", rest)) else path.parent.name

    def field(self, name: str, default: str) -> str:
        match = re.search(rf"^;.*\b{name}=([\d,]+)", self.module, re.MULTILINE)
        return match[1] if match else default

    def result(self, skipped: int = 0) -> str:
        local = [*self.field("local", "64").split(","), "1", "1"][:3]
        command = [str(BUILD / "conformance/dump_passes"), *local, self.field("width", "8"),
                   self.field("large", "0"), self.field("faithful", "0"), str(skipped)]
        run = subprocess.run(command, input=self.module, capture_output=True, text=True, timeout=60)
        if run.returncode:
            sys.exit(f"{self.path}: {run.stderr or f'status {run.returncode}'}")
        if self.shown not in PASSES:
            sys.exit(f"{self.path}: there is no pass {self.shown}")
        if changed := changes(run.stdout, self.shown):
            return f"; after {self.shown}\n{UNINTERESTING.sub('', changed[0])}"
        return f"; after {self.shown}: no change\n"

    def difference(self) -> str:
        return "".join(difflib.unified_diff(self.expected.splitlines(True),
                                            self.result().splitlines(True), str(self.path), "now"))


def problems_of(name: str, update: bool) -> list[str]:
    tests = [PassTest(path) for path in sorted((HERE / name).glob("*.ir"))]
    if name not in PASSES or not tests:
        return [f"{name} needs a row in passes.def, and a test in {HERE / name}"]
    if update:
        for test in tests:
            test.expected = test.result()
            test.path.write_text(test.module + test.expected)
    problems = [difference for test in tests if (difference := test.difference())]
    if name in OPTIONAL and all(test.result(1 << OPTIONAL.index(name)) == test.expected
                                for test in tests):
        problems.append(f"no test of {name} fails when it is turned off")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev passes", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("passes", nargs="*", metavar="PASS")
    parser.add_argument("--update", action="store_true",
                        help="write the present results into the tests, for you to read")
    options = parser.parse_args()
    names = options.passes or sorted({*PASSES, *(path.parent.name for path in HERE.glob("*/*.ir"))})
    problems = [problem for name in names for problem in problems_of(name, options.update)]
    print(*problems, f"{len(names)} passes, {len(problems)} problems", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())

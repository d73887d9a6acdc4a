"""Run Piglit's OpenCL tests, the profile `cl`, and compare with the expected results.

Every test must pass, but for those that expected.txt lists with another result and its cause. The
exit status is 1 if any test differs from that, in either direction.
"""

import argparse
import ast
import gzip
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from conformance.harness.cases import SKIPPED
from conformance.harness.platform_options import add_platform_options, chosen_platform
from conformance.harness.progress import Progress

PIGLIT = Path(f"/usr/lib/{os.uname().machine}-linux-gnu/piglit")
FOLDER = Path(__file__).parent  # tests run here, and one includes a header from here
EXPECTED = FOLDER / "expected.txt"
# These call the API wrongly on purpose, for which --check sets the exit status.
MISUSERS = ("api@", "program@build@fail@")
RESULTS = ["skip", "pass", "warn", "fail"]  # a test's result is the last one that any part has


@dataclass
class Test:
    name: str
    command: list[str]


@dataclass
class Outcome:
    result: str
    output: str


def read_profile() -> list[Test]:
    tests = []
    for entry in ElementTree.fromstring(gzip.decompress((PIGLIT / "tests/cl.xml.gz").read_bytes())):
        given = {each.attrib["name"]: ast.literal_eval(each.attrib["value"]) for each in entry}
        command = given.get("command") or ["cl-program-tester", str(PIGLIT / given["filename"])]
        program, *arguments = command
        tests.append(Test(entry.attrib["name"], [str(PIGLIT / "bin" / program), *arguments]))
    return sorted(tests, key=lambda test: test.name)


def read_expected() -> dict[str, str]:
    """From a test's name to its result. The causes are in the comments."""
    lines = (line for line in EXPECTED.read_text().splitlines() if line and line[0] != "#")
    return {name: result for result, name in (line.split(maxsplit=1) for line in lines)}


def result_of(status: int, output: str) -> str:
    lines = output.splitlines()
    notes = [json.loads(line[8:]) for line in lines if line.startswith("PIGLIT: ")]
    results = [note["result"] for note in notes if "result" in note]
    if not results:
        return "crash"
    if status:
        results.append("fail")
    results += [part for note in notes for part in note.get("subtest", {}).values()]
    return max(results, key=RESULTS.index)


def run_test(test: Test, platform: list[str], seconds: float) -> Outcome:
    with subprocess.Popen(
        [*platform, *test.command], cwd=FOLDER, start_new_session=True,
        env={**os.environ, "PIGLIT_SOURCE_DIR": str(PIGLIT)},
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
    ) as process:
        try:
            output, messages = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return Outcome("timeout", "")
    excused = process.returncode == 1 and test.name.startswith(MISUSERS)
    return Outcome(result_of(0 if excused else process.returncode, output), output + messages)


def excerpt(outcome: Outcome) -> list[str]:
    lines = outcome.output.splitlines()
    chatter = ("#", "PIGLIT", "> Running", "Using kernel", "Setting kernel", "Running the kernel",
               "Validating results")
    return [line for line in lines if line.strip() and not line.startswith(chatter)
            and not line.endswith("PASS")][-12:]


def run_tests(tests: list[Test], options: argparse.Namespace) -> int:
    """Prints each test whose result is not the expected one, and returns their number."""
    expected, platform = read_expected(), chosen_platform(options)
    counts: Counter[str] = Counter()
    surprises = 0
    with Progress(len(tests)) as progress, ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(lambda test: run_test(test, platform, options.timeout), tests)
        for test, outcome in zip(tests, outcomes):
            counts[outcome.result] += 1
            wanted = expected.get(test.name, "pass")
            if outcome.result not in wanted.split("|"):
                surprises += 1
                heading = f"{test.name}: {outcome.result}, expected {wanted}"
                progress.say("\n    ".join([heading, *excerpt(outcome)]))
            progress.advance(test.name[-50:])
    tally = ", ".join(f"{count} {result}" for result, count in counts.most_common())
    print(f"{len(tests)} tests: {tally}; {surprises} not as expected")
    return surprises


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev conformance", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", metavar="WORD", default=[""],
                        help="run only the tests whose names hold one of these")
    add_platform_options(parser)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run every Nth test")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="tests to run at once")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for a test")
    options = parser.parse_args()
    if min(options.every, options.jobs) < 1:
        parser.error("--every and --jobs must be at least 1")
    if not PIGLIT.exists():
        parser.exit(SKIPPED, f"there is no {PIGLIT}; install Debian's package piglit\n")
    tests = [test for test in read_profile() if any(word in test.name for word in options.words)]
    if not tests:
        parser.error("no test has such a name")
    return int(run_tests(tests[:: options.every], options) > 0)


if __name__ == "__main__":
    sys.exit(main())

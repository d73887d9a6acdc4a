"""Seed one fault at a time into the benchmark's kernels, and see whether --check reports it.

A fault drops one barrier, or shifts one index by one. A shift may only compute something else, so
those that go unreported are listed to be read; an unreported barrier fails the run.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from conformance.bench.compare import KERNEL_SUITES, kernel_names
from conformance.harness.paths import LAUNCHER, ROOT

BARRIER = re.compile(r"\b(?:barrier|named_barrier_(?:sync|wait))\([^;\n]*\)")
INDEX = re.compile(r"(?<=\[)[^][]*(?=\])")
DECLARATION = re.compile(
    r"\s*(?:local|constant) |\s*(?:u?int|u?char|float\d*) (?:[^[]*, )?\w+\[(?:.*\[)?$")
# Before the next barrier, only the work-item that wrote those cells reads them.
NOT_NEEDED = {"varied/wavefront.cl:11"}


@dataclass
class Fault:
    kind: str
    suite: str
    kernel: str
    where: str
    source: str


def faults_in(suite: str, kernel: str, kinds: list[str]) -> Iterator[Fault]:
    source = (ROOT / "kernels/bench" / suite / f"{kernel}.cl").read_text()
    for kind in kinds:
        for match in (BARRIER if kind == "barrier" else INDEX).finditer(source):
            # What follows an #else is the twin for other platforms.
            if source.rfind("#else", 0, match.start()) > source.rfind("#endif", 0, match.start()):
                continue
            before = source[: match.start()]
            line = before.rpartition("\n")[2]
            number = before.count("\n") + 1
            place = f"{suite}/{kernel}.cl:{number}"
            if "//" in line or place in NOT_NEEDED or (kind == "index" and DECLARATION.match(line)):
                continue
            seeded = "(void)0" if kind == "barrier" else f"({match[0]}) + 1"
            where = f"{place}: {line.lstrip()}{seeded}"
            yield Fault(kind, suite, kernel, where, before + seeded + source[match.end():])


def launch_all(faults: list[Fault]) -> None:
    """Each runs under a name of its own, so that the reports can be told apart."""
    import pyopencl as cl

    from conformance.bench.throughput import Workload

    for number, fault in enumerate(faults):
        source = re.sub(r"(?ms)^(kernel\b.*?void )\w+", rf"\1seeded{number}", fault.source)
        try:
            Workload(fault.suite, fault.kernel, True, source).run()
        except cl.Error as error:
            print(f"{fault.where}: {error}", file=sys.stderr)


def reported_kernels() -> set[str]:
    with tempfile.NamedTemporaryFile("r") as log:
        flags = ["--check", "--max-errors=100000", "--log-format=json", f"--log={log.name}"]
        worker = [sys.executable, "-Wignore", "-m", "conformance.bench.seeded", "--launch"]
        subprocess.run([str(LAUNCHER), *flags, *worker, *sys.argv[1:]], cwd=ROOT)
        return {json.loads(line).get("kernel") for line in log}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suite", action="append", choices=KERNEL_SUITES)
    parser.add_argument("--kind", action="append", choices=["barrier", "index"])
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    kinds = options.kind or ["barrier", "index"]
    faults = [
        fault
        for suite in options.suite or KERNEL_SUITES
        for kernel in kernel_names(suite)
        for fault in faults_in(suite, kernel, kinds)
    ]
    if options.launch:
        launch_all(faults)
        return 0
    reported = reported_kernels()
    missed = [fault for number, fault in enumerate(faults) if f"seeded{number}" not in reported]
    for fault in missed:
        print("not reported:", fault.where)
    for kind in kinds:
        total, unseen = (sum(fault.kind == kind for fault in some) for some in (faults, missed))
        print(f"{kind}: {total - unseen} of {total} reported")
    return int(any(fault.kind == "barrier" for fault in missed))


if __name__ == "__main__":
    sys.exit(main())

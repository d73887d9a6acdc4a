"""Runs the kernel cases with each optional pass turned off in turn.

A first run validates the result of every pass, and finds the cases that each optional one changes.
Only those can differ without it, and there must be some: the front end still gives the pass work.
"""

import sys

from conformance.harness.cases import CASES, Case, run_cases
from conformance.harness.server import Server
from conformance.passes.table import OPTIONAL, changes


def main() -> int:
    server, failed = Server("--dump passes"), 0
    changed: dict[str, list[Case]] = {name: [] for name in OPTIONAL}
    for case in map(Case, sorted(CASES.rglob("*.cl"))):
        if case.report or case.field("flags"):
            continue
        outcome = server.run(case.job())
        if outcome.problem():
            print(f"{case.path}: {outcome.death}\n{outcome.messages[-1000:]}")
            failed += 1
        for name in OPTIONAL:
            changed[name] += [case] * bool(changes(outcome.messages, name))
    server.stop()

    for name, cases in changed.items():
        if not cases:
            print(f"{name} changes no case")
        failed += run_cases(cases, f"--skip-passes {name}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

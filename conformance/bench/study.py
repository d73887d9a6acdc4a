"""Time the kernels of kernels/study under three designs of barrier, and rewrite the tables of
docs/study.md and the chart in docs/study.svg."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conformance.bench.chart import Bar, Panel, bar_chart
from conformance.harness.paths import LAUNCHER, ROOT

GROUP = 256
KERNELS = {
    "Pipeline, roles by sub-group": ("pipeline", ""),
    "Pipeline, roles by lane": ("pipeline", "-DBY_LANE"),
    "Wavefront": ("wavefront", ""),
    "Reduction tree": ("reduction", ""),
    "Locks": ("locks", ""),
    "Uneven teams of 64": ("teams", "-DTEAM=64"),
    "Uneven teams of 20": ("teams", "-DTEAM=20"),
}
DESIGNS = {
    "whole-group": ("WHOLE_GROUP", "stack"),
    "two-level": ("TWO_LEVEL", "stack"),
    "single-level": ("SINGLE_LEVEL", "switching"),
}
LOADS = {"One work-group": 1, "A full core: 8 work-groups": 8}


@dataclass
class Result:
    cycles: int
    barrier_stalls: int
    other_stalls: int
    lane_utilisation: float
    output: str


Results = dict[str, dict[str, Result | None]]  # by kernel and design; None is a deadlock


def measure(kernel: str, design: str, groups: int) -> Result | None:
    (name, defines), (macro, scheduler) = KERNELS[kernel], DESIGNS[design]
    items = groups * GROUP
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "profile.json")
        command = [str(LAUNCHER), "--set=cores=1", "--sub-group-size=32",
                   f"--scheduler={scheduler}", "--sample=off", f"--profile-json={path}",
                   f"{name}.cl",
                   f"--build-options=-I . -DDESIGN={macro} {defines}", f"--global={items}",
                   f"--local={GROUP}", f"zero:{items}", f"count:{GROUP}"]
        run = subprocess.run(command, cwd=ROOT / "kernels/study", capture_output=True, text=True)
        if "heddle: deadlock" in run.stderr:
            return None
        if run.returncode:
            raise RuntimeError(f"{kernel}, {design}: {run.stderr}")
        profile = json.loads(path.read_text())["kernels"][0]
    stalls = profile["stalls"]
    return Result(profile["cycles"], stalls["barrier"], sum(stalls.values()) - stalls["barrier"],
                  profile["lane_utilisation"], run.stdout)


def measure_all(groups: int) -> Results:
    results = {kernel: {design: measure(kernel, design, groups) for design in DESIGNS}
               for kernel in KERNELS}
    for kernel, row in results.items():
        if len({result.output for result in row.values() if result}) != 1:
            raise RuntimeError(f"{kernel}: the designs give different results")
    return results


def relative(row: dict[str, Result | None], design: str) -> float | None:
    result, base = row[design], row["whole-group"]
    return result.cycles / base.cycles if result and base else None


def table(title: str, results: Results) -> str:
    lines = [f"### {title}", "",
             "| Kernel | Barriers | Cycles | Relative | Barrier stalls | Other stalls | Lanes |",
             "|---|---|--:|--:|--:|--:|--:|"]
    for kernel, row in results.items():
        for design, result in row.items():
            cells = "deadlock | | | |" if not result else (
                f"{result.cycles:,} | {relative(row, design):.2f} | {result.barrier_stalls:,} | "
                f"{result.other_stalls:,} | {result.lane_utilisation:.0%}")
            lines.append(f"| {kernel if design == 'whole-group' else ''} | {design} | {cells} |")
    return "\n".join(lines) + "\n"


def panel(title: str, results: Results) -> Panel:
    def bar(value: float | None) -> Bar:
        return Bar(value or 0, f"{value:.2f}" if value else "deadlock")

    rows = [[bar(relative(row, design)) for design in DESIGNS] for row in results.values()]
    return Panel(title, rows)


def main() -> int:
    argparse.ArgumentParser(prog="./dev study", description=__doc__).parse_args()
    studies = {title: measure_all(groups) for title, groups in LOADS.items()}
    tables = "\n".join(table(title, results) for title, results in studies.items())
    page = ROOT / "docs/study.md"
    page.write_text(re.sub(r"(?s)(?<=<!-- tables -->\n).*(?=<!-- end of tables -->)",
                           f"\n{tables}\n", page.read_text()))
    panels = [panel(title, results) for title, results in studies.items()]
    (ROOT / "docs/study.svg").write_text(bar_chart(
        "Cycles relative to whole-group barriers (shorter is faster)",
        list(KERNELS), list(DESIGNS), panels))
    print(tables, end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())

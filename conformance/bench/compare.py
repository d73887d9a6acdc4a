"""Time the same OpenCL workloads on several platforms, side by side, and check each result.

    ./dev bench                                      yardstick and varied, against intel and pocl
    ./dev bench --suite latency heddle intel
    ./dev bench --only blur --only sgemm heddle 'heddle --instruction-set avx2'
    ./dev bench --small 'heddle --check' 'oclgrind --data-races'

Suites:
    yardstick  14 short kernels, each about one technique
    varied     kernels in the styles of Rodinia, PolyBench, image filters, BLAS and FFT libraries
  losses     kernels of the kinds on which real programs have lost; more_losses has others
  synchronised, more_synchronised
             named barriers, where the other platforms run a twin with barrier()
  latency    start-up, build and launch costs
    build      build time by the number of operations and of barriers
    memory     peak memory of a first build, of large launches and of a grid-wide barrier
    progress   a lock and a grid-wide barrier; on the first platform only
    threads    compute-bound kernels on two threads and on one; on the first platform only

The last column is the best other platform's figure over the first platform's: above 1, the
first is ahead. A kernel's time is the best of all rounds, from enqueue to finish, transfers left
out.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator

from conformance.bench.platforms import command_prefix
from conformance.harness.paths import ROOT

KERNEL_SUITES = sorted(path.name for path in (ROOT / "kernels/bench").iterdir())
SUITES = [*KERNEL_SUITES, "latency", "build", "memory", "threads"]
COMPUTE_BOUND = ["collatz", "mandelbrot", "mix", "nbody", "options", "sgemm"]
SECONDS_PER_WORKER = 900

Figures = dict[str, float]


def kernel_names(suite: str) -> list[str]:
    return sorted(path.stem for path in (ROOT / "kernels/bench" / suite).glob("*.cl"))


def run_worker(platform: str, *arguments: str) -> Iterator[tuple[str, float, str]]:
    limit = ["timeout", "--foreground", "--signal=KILL", str(SECONDS_PER_WORKER)]
    worker = subprocess.run(
        [*limit, *command_prefix(platform), sys.executable, "-B", "-m", *arguments],
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
        env={**os.environ, "PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )
    return (json.loads(line) for line in worker.stdout.splitlines() if line.startswith("["))


def print_table(title: str, names: list[str], best: dict[str, Figures]) -> tuple[float, int]:
    """Returns the geometric mean of the ratios, and how many rows the first platform lacks."""
    ours, *peers = best.values()
    width = max(14, *(len(platform) + 2 for platform in best))
    print(f"{title:<18}" + "".join(f"{name:>{width}}" for name in best) + f"{'ratio':>10}")
    ratios = []
    for name in names:
        cells = (f"{column[name]:.3f}" if name in column else "-" for column in best.values())
        row = f"{name:<18}" + "".join(f"{cell:>{width}}" for cell in cells)
        rivals = [column[name] for column in peers if name in column]
        if name in ours and rivals:
            ratios.append(min(rivals) / ours[name])
            row += f"{ratios[-1]:>10.2f}"
        print(row)
    failed = sum(name not in ours for name in names) + (not names)
    mean = statistics.geometric_mean(ratios) if ratios else 0.0
    summary = f"geometric mean {mean:.2f}, worst {min(ratios):.2f}, " if ratios else ""
    print(f"{summary}{failed} failed\n", flush=True)
    return mean, failed


def run_suite(suite: str, options: argparse.Namespace) -> bool:
    platforms = options.platforms[:1] if suite == "progress" else options.platforms
    folder, names = suite, kernel_names(suite)
    if suite == "threads":
        platforms = [f"{platforms[0]} --threads {count}" for count in (2, 1)]
        folder, names = "yardstick", COMPUTE_BOUND
    worker = ["conformance.bench.costs", suite]
    if names:
        names = [name for name in names if not options.only or name in options.only]
        if not names:
            return True
        size = "small" if options.small else "full"
        worker = ["conformance.bench.throughput", folder, size, *names]

    best: dict[str, Figures] = {platform: {} for platform in platforms}
    unit = ""
    for _ in range(options.rounds):
        for platform, column in best.items():
            for name, figure, unit in run_worker(platform, *worker):
                column[name] = min(figure, column.get(name, figure))
    names = names or list(dict.fromkeys(name for column in best.values() for name in column))
    mean, failed = print_table(f"{suite}, {unit}", names, best)
    return not failed and (len(platforms) == 1 or mean >= options.need)


def main() -> int:
    parser = argparse.ArgumentParser(
        "./dev bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    kernels = [name for suite in KERNEL_SUITES for name in kernel_names(suite)]
    parser.add_argument("platforms", nargs="*", default=["heddle", "intel", "pocl"])
    parser.add_argument("--suite", action="append", choices=[*SUITES, "all"], metavar="SUITE|all")
    parser.add_argument("--only", action="append", default=[], choices=kernels, metavar="KERNEL")
    parser.add_argument("--small", action="store_true", help="sizes that simulators can finish")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--need", type=float, default=0, help="fail below this geometric mean")
    options = parser.parse_args()
    suites = options.suite or (KERNEL_SUITES if options.only else ["yardstick", "varied"])
    passed = [run_suite(suite, options) for suite in (SUITES if "all" in suites else suites)]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())

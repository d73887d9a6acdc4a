"""Run random race-free kernels, and compare their output with that of the same text under GCC.

Each seed runs once on the interpreter and once as vector code; the sub-group size and the
instruction set change from seed to seed.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from conformance.harness.cases import Case, first_difference, words
from conformance.harness.host import instruction_sets
from conformance.harness.paths import BUILD
from conformance.harness.progress import Progress
from conformance.harness.server import Job, Server
from conformance.random.kernel import generate
from conformance.random.pieces import plain, shrink
from conformance.random.reference import InvalidKernel, evaluate

BATCH = 25
WIDTHS = [f"--sub-group-size {width}" for width in (8, 16, 32, 64)]


def configurations() -> list[list[str]]:
    """The launcher's flags for each engine. Without a size, Heddle chooses one."""
    sets = [f"--instruction-set {name}" for name in instruction_sets()]
    return [[f"--engine interpreter {width}" for width in WIDTHS],
            [f"{each} {width}".strip() for each in sets for width in ["", *WIDTHS]]]


def job_for(marked: str) -> Job:
    return Case(Path("random.cl"), plain(marked)).job()


class Trials:
    def __init__(self, options: argparse.Namespace) -> None:
        self.engines = [[options.flags]] if options.flags is not None else configurations()
        self.everywhere = options.everywhere
        self.servers = {flags: Server(flags) for engine in self.engines for flags in engine}

    def flags_for(self, seed: int) -> list[str]:
        if self.everywhere:
            return list(self.servers)
        return [engine[seed % len(engine)] for engine in self.engines]

    def problem(self, flags: str, job: Job, expected: bytes) -> str:
        outcome = self.servers[flags].run(job)
        if problem := outcome.problem():
            self.servers[flags].stop()
            return problem
        if outcome.out == expected:
            return ""
        return first_difference(words(outcome.out), words(expected))

    def compare(self, seeds: range) -> int:
        """Returns the number of failures."""
        failures = 0
        with Progress(len(seeds)) as progress:
            for start in range(0, len(seeds), BATCH):
                batch = seeds[start:start + BATCH]
                jobs = [job_for(generate(seed)) for seed in batch]
                for seed, job, expected in zip(batch, jobs, evaluate(jobs), strict=True):
                    for flags in self.flags_for(seed):
                        if problem := self.problem(flags, job, expected):
                            progress.say(f"seed {seed} --flags='{flags}': {problem}")
                            failures += 1
                    progress.advance(f"{failures} failed")
        for flags, server in self.servers.items():
            status, last_words = server.stop()
            if status:
                print(f"--flags='{flags}': the process ends with status {status}\n{last_words}")
                failures += 1
        print(f"{len(seeds)} kernels from seed {seeds.start}: {failures} runs failed")
        return failures

    def symptom(self, flags: str, marked: str) -> str:
        """The kind of failure, without the numbers that change as a kernel shrinks."""
        job = job_for(marked)
        try:
            problem = self.problem(flags, job, evaluate([job])[0])
        except InvalidKernel:
            return ""
        return re.sub(r"[-\d]", "", problem.partition("\n")[0])

    def shrink(self, seed: int) -> int:
        marked = generate(seed)
        for flags in self.flags_for(seed):
            if symptom := self.symptom(flags, marked):
                marked = shrink(marked, lambda smaller: self.symptom(flags, smaller) == symptom)
                print(f"{plain(marked)}\n./dev cases --flags='{flags}' {save(seed, marked)}")
                return 1
        print(f"seed {seed} does not fail")
        return 0


def save(seed: int, marked: str) -> Path:
    path = BUILD / f"random/seed_{seed}.cl"
    path.parent.mkdir(exist_ok=True)
    path.write_text(plain(marked))
    expected = words(evaluate([job_for(marked)])[0])
    answer = re.sub(r"( 0)*$", "", " ".join(map(str, expected)), 1)
    path.with_suffix(".out").write_text(answer + "\n")
    return path


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev random", description=__doc__)
    parser.add_argument("count", nargs="?", type=int, default=200, help="of kernels")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--flags", help="use only these, as in --flags='--sub-group-size 16'")
    parser.add_argument("--everywhere", action="store_true",
                        help="run each seed at every size and instruction set")
    parser.add_argument("--print", type=int, metavar="SEED", help="print a kernel")
    parser.add_argument("--shrink", type=int, metavar="SEED",
                        help="reduce a failing kernel, and save it as a case under build/random")
    options = parser.parse_args()
    if options.print is not None:
        print(plain(generate(options.print)), end="")
        return 0
    # The engines share clang's work through a cache, which is of no use afterwards.
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        trials = Trials(options)
        if options.shrink is not None:
            return trials.shrink(options.shrink)
        return int(trials.compare(range(options.first, options.first + options.count)) > 0)


if __name__ == "__main__":
    sys.exit(main())

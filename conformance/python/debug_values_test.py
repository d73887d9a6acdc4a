"""What --print shows of the variables of random kernels is what GCC's build of them holds there."""

import re
import unittest
from dataclasses import replace

import numpy as np

from conformance.harness.cases import words
from conformance.harness.server import Server
from conformance.random.kernel import generate
from conformance.random.reference import evaluate
from conformance.random.run import job_for

SEEDS = range(40)
RESULT = re.compile(r" *\(\(global uint \*\)(?:out|alias) \+ (\d+)\)\[(.*)\] = sum;")
# The first term of each line that folds a variable into the result.
FOLDED = re.compile(r" *sum = sum \* 31 \+ (\(uint\)(?:as_(\w+)\(no_nan\()?(v[\w.\[\]]+)\)*)[ ;]")
REALS = {"ushort": np.float16, "uint": np.float32, "ulong": np.float64}


def items_in(text):
    for first, last, step in re.findall(r"(\d+)(?:-(\d+))?(?: by (\d+))?", text):
        yield from range(int(first), int(last or first) + 1, int(step or 1))


def unfold(log):
    """The texts, by expression and then by work-group and work-item."""
    values = {}
    for line in log.splitlines():
        if heading := re.search(r"work-group (.*), visit", line):
            group = heading[1]
        elif "more" not in line:
            name, text, items = re.fullmatch(r"  (.*) = (.*) in work-items? (.*)", line).groups()
            run = re.fullmatch(r"(\S+), (\S+) \.\.\. \S+", text)
            for place, item in enumerate(items_in(items)):
                text = str(int(run[1]) + place * (int(run[2]) - int(run[1]))) if run else text
                values.setdefault(name, {})[group, item] = text
    return values


def low_word(text, real):
    bits = int.from_bytes(REALS[real](text).tobytes(), "little") if real else int(text)
    return bits % 2**32


class RandomKernels(unittest.TestCase):
    def compare(self, seed):
        job = job_for(generate(seed))
        lines = job.source.splitlines()
        last = max(n for n, line in enumerate(lines) if RESULT.fullmatch(line))
        index = "{} + ({})".format(*RESULT.fullmatch(lines[last]).groups())
        variables = [("sum", None, "sum")]
        for line in reversed(lines[:last]):
            if line.strip() and not line.strip().startswith("sum = sum * 31"):
                break
            if (match := FOLDED.match(line)) and len(variables) < 6:
                variables.append(match.groups())
        variants = [[*lines[:last], lines[last].replace("= sum;", f"= {term};"), *lines[last + 1:]]
                    for term, _, _ in variables]
        references = evaluate([replace(job, source="\n".join(text)) for text in variants])
        names = ", ".join(name for _, _, name in variables)
        server = Server(f"--print '{last + 1}: {index}, {names} if 1'")
        outcome = server.run(job)
        server.stop()
        self.assertEqual(outcome.out, references[0])
        printed, count = unfold(outcome.messages), 0
        for (_, real, name), reference in zip(variables, map(words, references)):
            for item, text in printed.get(name, {}).items():
                if "nan" not in text and item in printed[index]:
                    wanted = reference[int(printed[index][item])] % 2**32
                    self.assertEqual(low_word(text, real), wanted, f"{name} in {item}")
                    count += 1
        return count

    def test_printed_variables_equal_the_reference(self):
        count = 0
        for seed in SEEDS:
            with self.subTest(seed=seed):
                count += self.compare(seed)
        self.assertGreater(count, 5000)

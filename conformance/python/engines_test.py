"""The two engines tell the gateway the same: each work-item signals in the same phases."""

import re
import unittest
from collections import defaultdict

from conformance.harness.cases import CASES, Case
from conformance.harness.server import Server

# Vector code passes a work-group's or a sub-group's barrier by itself when all lanes are there.
EVENT = re.compile(r"^(work-group \d+, (?:named|vendor|split) barrier \d+, phase \d+): "
                   r"(?:release|signal by lanes (\w+) from work-item (\d+))$", re.MULTILINE)


def phases(server, case):
    """For each phase of each barrier, the work-items that signalled, and whether it ended."""
    outcome = server.run(case.job())
    assert not outcome.problem(), outcome.problem()
    found = defaultdict(list)
    for phase, lanes, base in EVENT.findall(outcome.messages):
        mask = int(lanes, 16) << int(base) if lanes else 0
        found[phase] += [item for item in range(mask.bit_length()) if mask >> item & 1] or [-1]
    return {phase: sorted(items) for phase, items in found.items()}


class Engines(unittest.TestCase):
    maxDiff = None

    def test_gateway_events_agree(self):
        cases = [Case(path) for path in sorted((CASES / "barriers").glob("*.cl"))]
        compared = 0
        for width in 8, 32:
            flags = f"--dump gateway --skip-passes all --threads 1 --sub-group-size {width}"
            servers = [Server(f"{flags} --engine {engine}") for engine in ("vector", "interpreter")]
            for case in cases:
                if case.report or case.field("flags"):
                    continue
                with self.subTest(case.path.name, width=width):
                    vector, interpreted = (phases(server, case) for server in servers)
                    self.assertEqual(vector, interpreted)
                    compared += len(vector)
            for server in servers:
                server.stop()
        self.assertGreater(compared, 100)

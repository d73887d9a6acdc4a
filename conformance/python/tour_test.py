"""The tour shows its kernel as it is, and the real output of its commands."""

import re
import subprocess
import unittest

from conformance.harness.paths import LAUNCHER, ROOT

TOUR = (ROOT / "docs/tour.md").read_text()


class Tour(unittest.TestCase):
    def test_source(self):
        self.assertIn((ROOT / "docs/swap.cl").read_text(), TOUR)

    def test_output(self):
        sessions = re.findall(r"```console\n\$ heddle (.*?)\n(.*?)```", TOUR, re.DOTALL)
        self.assertEqual(len(sessions), TOUR.count("$ heddle"))
        for arguments, shown in sessions:
            with self.subTest(arguments):
                output = subprocess.check_output([LAUNCHER, *arguments.split()], cwd=ROOT,
                                                 stderr=subprocess.STDOUT, text=True, timeout=60)
                for excerpt in shown.split("...\n"):
                    self.assertIn(excerpt, output)

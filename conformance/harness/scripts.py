"""Runs PyOpenCL scripts under --check, for tests of what it says of a host program."""

import json

from conformance.harness.commands import CommandTest


class ScriptTest(CommandTest):
    before = after = ""  # what each script stands between

    def reports(self, script: str, *flags: str) -> list[str]:
        run = self.python(self.before + script + self.after, *flags or ["--check"],
                          "--log-format=json")
        self.assertNotIn("Traceback", run.stderr)
        found = [json.loads(line) for line in run.stderr.splitlines()[:-1]]
        self.assertEqual(run.returncode, int(bool(found)), run.stderr)
        return ["\n".join([each["kind"], each["summary"], *(n["text"] for n in each["notes"])])
                for each in found]

    def expect(self, script: str, *words: str) -> None:
        reports = self.reports(script)
        self.assertEqual(len(reports), 1, reports)
        for each in words:
            self.assertIn(each, reports[0])

    def expect_nothing(self, script: str, *flags: str) -> None:
        self.assertEqual(self.reports(script, *flags), [])

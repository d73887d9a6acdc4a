"""Every program of kernels/examples, which checks its own result, on both engines."""

import re

from conformance.harness.commands import ENGINES, CommandTest
from conformance.harness.paths import BUILD, ROOT


class Examples(CommandTest):
    def test_examples(self) -> None:
        names = {path.stem for path in (ROOT / "kernels/examples").glob("*.cl")}
        for name in sorted(names - {"deadlock"}):
            for engine in ENGINES:
                with self.subTest(name, engine=engine):
                    run = self.heddle("--engine", engine, BUILD / "examples" / name)
                    self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_no_example_raises_an_alarm(self) -> None:
        for path in sorted((ROOT / "kernels/examples").glob("*.cl")):
            if path.stem != "deadlock":
                run = self.heddle("--check=all", BUILD / "examples" / path.stem)
                self.assertEqual((run.returncode, run.stderr), (0, ""), path.stem)

    def test_the_deadlock_is_reported_as_the_manual_shows_it(self) -> None:
        for engine in ENGINES:
            run = self.heddle("--engine", engine, BUILD / "examples/deadlock")
            self.assertEqual(run.returncode, 1)
            self.assertIn("as it should", run.stdout)
            self.assertRegex(run.stderr, "^heddle: deadlock")
            self.assertIn(re.sub(r"process \d+", "process 4711", run.stderr),
                          (ROOT / "docs/execution.md").read_text())

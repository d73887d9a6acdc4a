"""Core descriptions: their files, and the limits that the device takes from them."""

import re
import textwrap
from pathlib import Path

from conformance.harness.commands import CommandTest, Run
from conformance.harness.paths import ROOT

VERSION_1 = ROOT / "conformance/cores/version-1.core"
LATENCIES = "integer float double divide math lanes private local constant global branch gateway"
QUERY = """
    import os
    os.chdir("/")
    import pyopencl as cl
    device = cl.get_platforms()[0].get_devices()[0]
    print(device.max_compute_units, device.max_work_group_size, device.local_mem_size,
          device.global_mem_cacheline_size, device.preferred_work_group_size_multiple)"""


class Descriptions(CommandTest):
    def figures(self, *flags: str | Path) -> dict[str, int]:
        run = self.heddle(*flags, "--print-core")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return {key: int(value) for key, value in re.findall(r"(?m)^(\S+) += (\d+)", run.stdout)}

    def refusal(self, *flags: str | Path) -> str:
        run = self.heddle(*flags, "true")
        self.assertEqual(run.returncode, 2)
        return run.stderr

    def test_version_1_opens(self) -> None:
        stored = dict(cores=3, engines=2, sub_groups_per_engine=5, sub_group_size=16,
                      engine_lanes=8, named_barriers=12, local_memory=49152, local_banks=16,
                      cache_line=32, transaction_cycles=7, turn_length=9)
        for value, name in enumerate([*LATENCIES.split(), "switch"], 21):
            stored[f"latency.{name}"] = value
        figures = self.figures("--core", VERSION_1)
        self.assertEqual({key: figures[key] for key in stored}, stored)

    def test_a_file_as_people_save_it(self) -> None:
        text = VERSION_1.read_text().replace(" = ", "\t=\xa0").replace("# a", "# déjà").rstrip()
        for newline in "\r\n", "\r":
            (self.folder / "my core").write_text("\ufeff" + text, newline=newline)
            self.assertEqual(self.figures("--core", "my core"), self.figures("--core", VERSION_1))
            (self.folder / "wrong").write_text("\n\ncores\n", newline=newline)
            self.assertIn("/wrong:3: ", self.refusal("--core", "wrong"))

    def test_each_preset_prints_as_a_file_and_serves_as_a_base(self) -> None:
        for name in "heddle", "xe-hpc", "xe-lp", "volta":
            printed = self.write("printed", self.heddle("--core", name, "--print-core").stdout)
            based = self.write("based", f"base = {name}")
            for path in printed, based:
                self.assertEqual(self.figures("--core", path), self.figures("--core", name))

    def test_settings_change_a_preset(self) -> None:
        figures = self.figures("--set", "cores=9", "--core", "xe-hpc", "--set", "cores = 2")
        keys = "cores", "engines", "sub_groups_per_engine", "local_memory", "named_barriers"
        self.assertEqual([figures[key] for key in keys], [2, 8, 8, 128 << 10, 32])

    def test_a_wrong_line_is_named(self) -> None:
        for line, words in {
            "engine = 4": "there is no key 'engine'",
            "engines = 0": "engines is '0': expected a whole number from 1 to 64",
            "engines = -1": "engines is '-1'",
            "engines = 4.5": "engines is '4.5'",
            "engines =": "engines is ''",
            "engines = 18446744073709551620": "engines is '18446744073709551620'",
            "local_banks = 24": "local_banks is '24': expected a power of two from 1 to 256",
            "sub_group_size = 4": "sub_group_size is '4': expected 0, or a power of two from 8",
            "cores = 3": "cores is given twice",
            "engines 4": "expected key = value, not 'engines 4'",
            "version = 2": "version is '2', and this Heddle reads up to version 1",
            "base = volta": "base must come before",
        }.items():
            self.write("c", f"cores = 2\n# a comment\n{line}\n")
            self.assertIn(f"/c:3: {words}", self.refusal("--core", "c"))

    def test_other_refusals(self) -> None:
        (self.folder / "wide").write_text("cores = 2", encoding="utf-16")
        self.assertIn("text in UTF-8", self.refusal("--core", "wide"))
        self.assertIn("is empty", self.refusal("--core", "/dev/null"))
        self.assertIn("at most 65536 bytes", self.refusal("--core", "/dev/zero"))
        self.assertIn("none of heddle|xe-hpc", self.refusal("--core", "xe"))
        self.assertIn("Is a directory", self.refusal("--core", "."))
        self.assertIn("--set cores=many: cores is 'many'", self.refusal("--set", "cores=many"))
        self.assertIn("--trace-groups is '3-1'", self.refusal("--trace-groups", "3-1"))


class Limits(CommandTest):
    def test_the_device_reports_the_description(self) -> None:
        self.write("c", VERSION_1.read_text())
        self.assertEqual(self.python(QUERY, "--core", "c").stdout, "3 160 49152 32 16\n")

    def launch(self, body: str, *words: str) -> Run:
        self.write("k.cl", f"kernel void k(global int *out) {{ {textwrap.dedent(body)} }}")
        return self.heddle("--core", VERSION_1, "k.cl", *words, "zero:2")

    def test_kernels_see_it(self) -> None:
        run = self.launch("out[0] = NAMED_BARRIER_COUNT; out[1] = get_max_sub_group_size();",
                          "--global=32", "--local=32")
        self.assertRegex(run.stdout, r"\b12,? 16\b")

    def test_it_is_enforced(self) -> None:
        big = "local int a[%d]; a[out[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[0] = a[out[1]];"
        self.assertEqual(self.launch(big % 12288).returncode, 0)
        self.assertRegex(self.launch(big % 12289).stderr, "49152")
        self.assertEqual(self.launch("", "--global=160", "--local=160").returncode, 0)
        self.assertEqual(self.launch("", "--global=161", "--local=161").returncode, 1)
        self.assertEqual(self.launch("named_barrier_sync(11, 1);").returncode, 0)
        self.assertIn("the IDs are 0 to 11", self.launch("named_barrier_sync(12, 1);").stderr)

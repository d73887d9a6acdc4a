"""An installed tree: what it holds, that it can be moved, and its words on a missing tool."""

import gzip
import re
import shutil
from pathlib import Path
from typing import Any

from conformance.harness.commands import CommandTest, Run
from conformance.harness.host import CLANG, LLVM_VERSION
from conformance.harness.paths import BUILD, ROOT

KERNEL = """
    kernel void k(global int *p) {
        p[get_local_id(0)] = 40 + get_local_id(0);
        named_barrier_sync(0, 2);
        p[2 + get_local_id(0)] = 100 * p[1 - get_local_id(0)] + sub_group_any(0);
    }"""


class Install(CommandTest):
    def install(self, prefix: str | Path, **variables: str) -> None:
        # Naming the one component leaves the manifest of a real installation alone.
        run = self.command("cmake", "--install", BUILD, "--component", "Unspecified",
                           "--prefix", prefix, env=variables)
        self.assertEqual(run.returncode, 0, run.stderr)

    def run_kernel(self, launcher: str | Path, **variables: Any) -> Run:
        return self.command(launcher, "--cache=off", self.write("k.cl", KERNEL), "--global=2",
                            "--local=2", "--build-options=-cl-std=CL3.0", "zero:4", env=variables)

    def test_a_moved_tree_needs_only_clang(self) -> None:
        self.install("first")
        vendors = self.folder / "first/etc/OpenCL/vendors"
        listing = self.command("clinfo", "--list", env={"OCL_ICD_VENDORS": str(vendors)})
        self.assertIn("Platform #0: Heddle", listing.stdout)

        tree = (self.folder / "first").rename(self.folder / "second place")
        launcher, tools = tree / "bin/heddle", self.folder / "tools"
        self.assertEqual(self.command(launcher, "--generate", "icd").stdout,
                         f"{tree}/libexec/heddle/libheddle.so\n")
        tools.mkdir()
        self.assertIn(f"install the package {CLANG}", self.run_kernel(launcher, PATH=tools).stderr)
        (tools / CLANG).symlink_to(str(shutil.which(CLANG)))
        run = self.run_kernel(launcher, PATH=tools, LD_DEBUG="libs")
        self.assertRegex(run.stdout, r"4100\D+4000")
        for folder in BUILD, ROOT:
            self.assertNotRegex(run.stderr, rf"[=:\s]{re.escape(str(folder))}/")

    def test_without_llvm_the_device_lists_and_the_log_says_what_to_install(self) -> None:
        self.install("tree")
        module = self.folder / "tree/libexec/heddle/libheddle-compiler.so"
        module.write_bytes(module.read_bytes().replace(b"libLLVM", b"libGONE"))
        launcher = self.folder / "tree/bin/heddle"
        self.assertIn("Device #0", self.command(launcher, "clinfo", "--list").stdout)
        self.assertIn(f"apt install libllvm{LLVM_VERSION}", self.run_kernel(launcher).stderr)

    def test_a_system_prefix_registers_with_the_loader(self) -> None:
        self.install("/usr/local", DESTDIR=str(self.folder))
        self.assertEqual((self.folder / "etc/OpenCL/vendors/heddle.icd").read_text(),
                         "/usr/local/libexec/heddle/libheddle.so\n")
        share = self.folder / "usr/local/share"
        manual = gzip.decompress((share / "man/man1/heddle.1.gz").read_bytes())
        self.assertIn(b".TH HEDDLE 1", manual)
        self.assertIn("_heddle", (share / "bash-completion/completions/heddle").read_text())
        self.assertFalse(list(self.folder.rglob("*failing*")))

"""The heddle command: its options, and how it stands between the caller and a program."""

import re
import signal
import subprocess
from typing import Any

from conformance.harness.commands import CommandTest
from conformance.harness.paths import BUILD, LAUNCHER, ROOT

DEADLOCK = BUILD / "examples/deadlock"
TABLE = (ROOT / "device/options/options.def").read_text()
OPTIONS = re.findall(r'^OPTION\(\w+, \w+, "([\w-]+)", "(\w+)"', TABLE, re.MULTILINE)


class Options(CommandTest):
    def fact(self, name: str, *flags: str, **more: Any) -> str:
        listing = self.heddle(*flags, "clinfo", "--raw", **more).stdout
        return re.findall(rf"\b{name} +(.*)", listing)[0]

    def test_heddle_is_the_only_platform_and_lists_without_an_error(self) -> None:
        run = self.heddle("clinfo", env={"OCL_ICD_VENDORS": "/etc/OpenCL/vendors"})
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertRegex(run.stdout, r"Number of platforms +1\n +Platform Name +Heddle\n")
        self.assertNotRegex(run.stdout, r"<.*error -?\d+>|size mismatch")
        self.assertEqual(self.fact("CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"), "CL_TRUE")

    def test_flags_reach_the_device_and_override_variables(self) -> None:
        self.assertEqual(self.fact("CL_DEVICE_TYPE"), "CL_DEVICE_TYPE_GPU")
        self.assertEqual(self.fact("CL_DEVICE_TYPE", "--device-type=cpu"), "CL_DEVICE_TYPE_CPU")
        units, three = "CL_DEVICE_MAX_COMPUTE_UNITS", {"HEDDLE_THREADS": "3"}
        self.assertEqual(self.fact(units, env=three), "3")
        self.assertEqual(self.fact(units, "--threads", "5", env=three), "5")

    def test_global_memory_can_be_lowered_but_not_raised(self) -> None:
        whole, one = "CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"
        self.assertEqual(self.fact(whole, "--global-memory=300"), str(300 << 20))
        self.assertEqual(self.fact(one, "--global-memory=300"), str(150 << 20))
        self.assertEqual(self.fact(whole, f"--global-memory={1 << 30}"), self.fact(whole))

    def test_the_sub_group_size_reaches_kernels(self) -> None:
        self.write("k.cl", "kernel void k(global int *p) { *p = 7700 + get_sub_group_size(); }")
        run = self.heddle("--sub-group-size", "8", "--build-options=-cl-std=CL3.0", "k.cl",
                          "--global", "64", "--local", "64", "zero:1")
        self.assertIn("7708", run.stdout)

    def test_each_stage_can_be_dumped_even_from_the_cache(self) -> None:
        self.write("k.cl", "kernel void k(global int *p) { p[get_global_id(0)] = 4242; }")
        marks = {"ir": "global_id", "segments": "segment", "llvm": "define ", "asm": "ret",
                 "passes": "; after make_reducible"}
        for stage, mark in marks.items():
            self.assertIn(mark, self.heddle("--dump", stage, "k.cl", "zero:1").stderr)

    def test_a_wrong_option_or_value_is_refused_by_name(self) -> None:
        wrong = {"--engine=": "--engine", "--bogus": "--bogus", "--engine=jit": "'jit'",
                 "--threads=0": "--threads", "--threads=2x": "'2x'", "--seed=-1": "--seed",
                 "--sub-group-size=12": "8|16|32|64", "--timeout=nan": "--timeout",
                 "--dump=ir,ast": "'ir,ast'", "--global=4": "--global is for a kernel file"}
        for flags, name in wrong.items():
            run = self.heddle(*flags.split(), "echo", "ran")
            self.assertEqual((run.returncode, run.stdout), (2, ""), flags)
            self.assertRegex(run.stderr, rf"^heddle: .*{re.escape(name)}")

    def test_a_wrong_variable_is_named_with_and_without_the_launcher(self) -> None:
        for command, status in ([str(LAUNCHER), "true"], 2), ([f"{BUILD}/examples/branches"], 0):
            run = self.command(*command, env={"HEDDLE_ENGINE": "jit"})
            self.assertEqual(run.returncode, status)
            self.assertIn("HEDDLE_ENGINE is 'jit'", run.stderr)

    def test_the_help_and_the_manual_name_every_option(self) -> None:
        self.assertGreater(len(OPTIONS), 10)
        manual = self.heddle("--generate", "manual").stdout.replace("\\-", "-")
        for text in self.heddle("--help").stdout, manual:
            for flag, variable in OPTIONS:
                self.assertRegex(text, rf"--{flag}\b")
                self.assertIn(variable, text)
        self.assertRegex(self.heddle("--version").stdout, r"^heddle \d+\.\d+\.\d+\n$")

    def test_completion(self) -> None:
        self.write("script", self.heddle("--generate", "completion").stdout)
        call = ('. ./script; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                '_heddle heddle "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        for words, offered in {"--eng": "--engine", "--engine i": "interpreter",
                               "--device-type = c": "cpu", "--seed 1 clinf": "clinfo"}.items():
            run = self.command("bash", "-c", call, "bash", "heddle", *words.split())
            self.assertEqual(set(run.stdout.split()), {offered})


class Program(CommandTest):
    def test_its_arguments_and_streams_are_its_own(self) -> None:
        run = self.heddle("sh", "-c", 'cat; echo "$@" >&2', "sh", "--help", "a  b", input="text")
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "text", "--help a  b\n"))

    def test_its_status_or_signal_is_passed_on(self) -> None:
        self.assertEqual(self.heddle("sh", "-c", "exit 37").returncode, 37)
        self.assertEqual(self.heddle("sh", "-c", "kill -USR1 $$").returncode, -signal.SIGUSR1)

    def test_one_that_cannot_run_is_named(self) -> None:
        for program, status in {"no-such-program": 127, "./" + self.write("text", ""): 126}.items():
            run = self.heddle(program)
            self.assertEqual(run.returncode, status)
            self.assertIn(f"heddle: cannot run '{program}'", run.stderr)
        self.assertEqual(self.heddle().returncode, 2)

    def test_a_signal_to_the_launcher_reaches_it(self) -> None:
        script = 'trap "exit 9" TERM; echo ready; read line'
        with subprocess.Popen([LAUNCHER, "sh", "-c", script], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as launcher:
            assert launcher.stdout
            launcher.stdout.readline()
            launcher.terminate()
            self.assertEqual(launcher.wait(60), 9)

    def test_a_report_at_any_depth_turns_success_into_failure(self) -> None:
        self.assertEqual(self.command(DEADLOCK).returncode, 0)
        for ending, status in {"true": 1, "exit 5": 5}.items():
            run = self.heddle("sh", "-c", f'sh -c \'"$0" 2>/dev/null\' "$0"; {ending}', DEADLOCK)
            self.assertEqual(run.returncode, status)

    def test_a_report_reaches_the_outer_of_two_launchers(self) -> None:
        run = self.heddle("sh", "-c", '"$0" "$1"; true', LAUNCHER, DEADLOCK)
        self.assertEqual(run.returncode, 1)

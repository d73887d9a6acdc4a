"""What Heddle says and writes reaches the user, however many processes a program has, whatever they
do with their streams, and however they end."""

import json
import signal
import subprocess
import sys
import textwrap
from typing import Any

from conformance.harness.commands import SECONDS, CommandTest, Run
from conformance.harness.paths import LAUNCHER

PRELUDE = '''
import contextlib, os, signal, subprocess, sys, time, pyopencl as cl

def start(name):
    global context
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue, program = cl.CommandQueue(context), cl.Program(context, """
        kernel void a(global int *p) { barrier(CLK_LOCAL_MEM_FENCE); *p = 1; }
        kernel void b(global int *p) { barrier(CLK_LOCAL_MEM_FENCE); *p = 2; }
        kernel void stall(global int *p) { named_barrier_sync(0, 65); }
        kernel void endless(global long *p) { while (atom_inc(p) != -1) barrier(0); }""").build()
    return getattr(program, name)(queue, (64,), (64,), cl.Buffer(context, 0, 8))

def run(*names):
    for name in names:
        with contextlib.suppress(cl.Error):
            start(name).wait()

def other(text, *before, **variables):
    return subprocess.Popen([*before, sys.executable, "-c", "from prelude import *\\n" + text],
                            env=os.environ | variables)
'''
FILES = "--trace=t.json", "--profile-json=p.json"


class Processes(CommandTest):
    def script(self, text: str, *flags: str, **more: Any) -> Run:
        self.write("prelude.py", PRELUDE)
        more["env"] = {"PYTHONPATH": str(self.folder)}
        return self.python("from prelude import *\n" + textwrap.dedent(text), *flags, **more)

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def profiled(self, name: str = "p.json") -> dict[str, int]:
        return {kernel["name"]: kernel["launches"] for kernel in self.read(name)["kernels"]}

    def traced(self, name: str = "t.json") -> list[str]:
        """The kernel of each launch, all of which have tracks and numbers of their own."""
        groups = [e for e in self.read(name)["traceEvents"] if e["name"] == "process_name"]
        names = [group["args"]["name"].split(", ") for group in groups]
        self.assertEqual(len({group["pid"] for group in groups}), len(groups))
        self.assertEqual(len({name[1] for name in names}), len(groups))
        return sorted(name[0] for name in names)

    def test_reports_reach_the_launcher_whatever_the_program_does_with_its_streams(self) -> None:
        for change in ("os.dup2(os.open('own', os.O_WRONLY), 2)", "os.closerange(0, 1000)",
                       "os.close(2); os.open('own', os.O_WRONLY); run('a'); os.environ.clear()"):
            self.write("own", "")
            run = self.script(f"{change}; run('stall'); os._exit(0)")
            self.assertEqual((run.returncode, run.stderr.count("heddle: deadlock")), (1, 1), change)
            self.assertEqual((self.folder / "own").read_text(), "")

    def test_so_does_all_else_that_was_asked_for(self) -> None:
        run = self.script("os.close(2); run('a', 'stall')",
                          "--timing", "--profile", "--steps=1", "--check=barriers")
        for words in "timing of kernel a", "profile of kernel a", "steps of kernel a", "1 error":
            self.assertIn(f"heddle: {words}", run.stderr)

    def test_reports_keep_their_place_among_the_programs_own_lines(self) -> None:
        with open(self.folder / "both", "w") as both:
            self.script("os.write(1, b'before\\n'); run('stall'); os.write(2, b'after\\n')",
                        stdout=both, stderr=both)
        self.assertRegex((self.folder / "both").read_text(),
                         r"(?s)^before\nheddle: deadlock.*\nafter\n$")

    def test_a_launcher_without_standard_error_still_fails(self) -> None:
        self.write("k.cl", "kernel void k(void) { named_barrier_sync(0, 65); }")
        run = self.command("sh", "-c", '"$0" --trace=t.json k.cl 2>&-', LAUNCHER)
        self.assertEqual((run.returncode, self.traced()), (1, ["k"]))

    def test_processes_share_one_trace_and_one_profile(self) -> None:
        run = self.script(f"""
            children = [other("run('a', 'b')"), other("run('a'); os._exit(0)"),
                        other("run('b'); os.kill(os.getpid(), 9)"),
                        other("run('a')", {str(LAUNCHER)!r})]
            run('a')
            if not os.fork():
                run('b')
                sys.exit()
            for _ in range(5):
                os.wait()""", *FILES, "--profile")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertEqual(self.traced(), list("aaaabbb"))
        self.assertEqual(self.profiled(), {"a": 4, "b": 3})
        self.assertTrue(self.read("t.json")["otherData"]["complete"])
        self.assertEqual(run.stderr.count("profile of kernel"), 2)
        self.assertIn("kernel a: 4 launches", run.stderr)

    def test_a_kill_in_the_middle_of_a_launch_leaves_whole_files(self) -> None:
        for victim, number in ("getpid", signal.SIGKILL), ("getppid", signal.SIGTERM):
            run = self.script(f"""
                run('a')
                event = start('endless')
                while event.command_execution_status > cl.command_execution_status.RUNNING:
                    time.sleep(0.01)
                time.sleep(0.2)
                os.system('kill -{number:d} %d' % os.{victim}())
                time.sleep({SECONDS})""", *FILES)
            self.assertEqual(run.returncode, -number, run.stderr)
            self.assertIn("a", self.traced())
            self.assertEqual(self.profiled(), {"a": 1})

    def test_a_program_without_launches_leaves_no_old_results(self) -> None:
        self.script("run('a')", *FILES)
        self.heddle(*FILES, "true")
        self.assertEqual((self.traced(), self.profiled()), ([], {}))

    def test_a_process_may_ask_for_files_of_its_own(self) -> None:
        self.script("""run('a')\nother("run('b')", HEDDLE_TRACE="u.json",
                                       HEDDLE_PROFILE_JSON="q.json").wait()""", *FILES)
        self.assertEqual((self.traced(), self.profiled()), (["a"], {"a": 1}))
        self.assertEqual((self.traced("u.json"), self.profiled("q.json")), (["b"], {"b": 1}))

    def test_a_process_that_outlives_the_launcher_replaces_nothing(self) -> None:
        run = self.script("""
            run('a')
            late = "while os.path.exists('/proc/%d/fd/0'): time.sleep(0.01)\\nrun('b')"
            print(other(late % os.getppid()).pid)""", *FILES, stdin=subprocess.DEVNULL)
        suffix = f".json.{run.stdout.strip()}"
        self.assertEqual((self.traced(), self.profiled()), (["a"], {"a": 1}))
        self.assertEqual((self.traced(f"t{suffix}"), self.profiled(f"p{suffix}")),
                         (["b"], {"b": 1}))
        self.assertIn(f"p{suffix}", run.stderr)

    def test_without_a_launcher_the_last_process_owns_the_files(self) -> None:
        self.write("prelude.py", PRELUDE)
        self.command(sys.executable, "-c",
                     "from prelude import *; run('a'); other('run(*\"bbb\")').wait()",
                     env={"HEDDLE_TRACE": "t.json", "HEDDLE_PROFILE_JSON": "p.json"})
        self.assertEqual((self.traced(), self.profiled()), (["a"], {"a": 1}))

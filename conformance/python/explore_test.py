"""--explore, --replay and --portability."""

import json
import re
import shutil
import sys

from conformance.harness.cases import Case
from conformance.harness.commands import CommandTest
from conformance.harness.paths import ROOT
from conformance.harness.server import Server

EXAMPLES = ROOT / "kernels/examples"
C11 = "--build-options=-cl-std=CL3.0"
FLAGS = "flags.cl", "--global=2", "--local=1", C11, "zero:2", "zero:1"
WEAKER = {"seq_cst": ["acq_rel"], "acq_rel": ["acquire", "release"], "acquire": ["relaxed"],
          "release": ["relaxed"], "relaxed": []}

PRELUDE = """
import time
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
one, two = cl.CommandQueue(context), cl.CommandQueue(context)
program = cl.Program(context, '''
kernel void count(global int *p) { printf("%d\\\\n", atomic_inc(p) >= 0); }
kernel void plain(global int *p) { p[get_global_id(0)] += 1; }
kernel void lose(global atomic_int *p) {
    atomic_store(p, atomic_load(p) + 1);
    if (atomic_fetch_add(p + 1, 1) % 2 && atomic_load(p) % 2) __builtin_trap();
}
kernel void wait_for(global atomic_int *p) {
    atomic_fetch_add(p + 1, 1);
    while (!atomic_load(p)) {}
}
kernel void set(global atomic_int *p) { atomic_store(p, 1); }
kernel void follow(global ulong *link) {
    global int *p = (global int *)*link;
    p[1 + atomic_inc(p)]++;
}
kernel void late(global int *p, global int *fresh) {
    if (atomic_inc(p) == 0 && get_global_id(0) == 1) p[1] = fresh[0];
    if (get_global_id(0) == 0) fresh[0] = 1;
}''').build("-cl-std=CL3.0")
words = np.zeros(2, np.int32)
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)
def show():
    cl.enqueue_copy(one, words, buffer)
    print(*words)
"""


class Cases(CommandTest):
    def test_each_fault_is_found_and_the_rest_are_clean(self):
        for path in sorted((ROOT / "conformance/schedules").glob("*.cl")):
            with self.subTest(path.name):
                case, server = Case(path), Server("--explore=150")
                problem = case.check_report(server) if case.report else case.check_result(server)
                self.assertEqual(problem, "")
                self.assertEqual(server.stop()[0] if not case.report else 0, 0)

    def test_the_protocols_are_clean_and_need_each_order(self):
        for path in sorted((EXAMPLES / "protocols").glob("*.cl")):
            source = path.read_text()
            command = re.search(r"//   heddle (.*)", source.replace("\\\n//", ""))[1]
            _, name, *words = command.split()
            run = self.heddle("--explore=20000", path, *words)
            self.assertRegex(run.stderr, r"^heddle: explored \d+ .* the search was complete\n$")
            for order in re.finditer(r"(?<=memory_order_)\w+", source):
                for weaker in WEAKER[order[0]]:
                    with self.subTest(name, line=source[:order.start()].count("\n") + 1):
                        self.write(name, source[:order.start()] + weaker + source[order.end():])
                        run = self.heddle("--explore=20000", name, *words)
                        self.assertRegex(run.stderr, "^heddle: (data race|trap)")


class Reports(CommandTest):
    def setUp(self):
        super().setUp()
        for name in "faults", "protocols":
            shutil.copytree(EXAMPLES / name, self.folder, dirs_exist_ok=True)

    def test_the_guide_shows_real_output(self):
        guide = (ROOT / "docs/schedules.md").read_text()
        fixed = re.sub("memory_order_(release|acquire)", "memory_order_seq_cst",
                       (self.folder / "flags.cl").read_text())
        self.write("fixed.cl", fixed)
        self.assertIn((self.folder / "flags.cl").read_text(), guide)
        sessions = re.findall(r"```console\n\$ heddle (.*?)\n(.*?)```", guide, re.DOTALL)
        self.assertEqual(len(sessions), guide.count("$ heddle"))
        for command, shown in sessions:
            run = self.heddle(*command.split())
            for line in set(shown.splitlines()) - {"..."}:
                self.assertIn(line, (run.stdout + run.stderr).splitlines())

    def test_a_replay_can_be_traced(self):
        log = self.heddle("--explore", "--log-format=json", *FLAGS).stderr
        trap, _, explored = map(json.loads, log.splitlines())
        self.assertEqual((explored["kind"], explored["complete"]), ("explored", 1))
        run = self.heddle("--replay", trap["replay"], "--trace=t.json", *FLAGS)
        self.assertIn("heddle: trap", run.stderr)
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        self.assertEqual(len({e["pid"] for e in events if e.get("cat") == "entry"}), 2)

    def test_a_wrong_replay_is_refused(self):
        for text in "k", "k:1", "k:1:h0", "k:1:s0.1.1.0", "k:1:h5-2.1.1", "k:1:h0.1.1,", "k:1:r":
            run = self.heddle("--replay", text, *FLAGS)
            self.assertEqual(run.returncode, 2, text)
            self.assertIn("--replay expects a schedule", run.stderr)
        run = self.heddle("--replay=take_job:2:", *FLAGS)
        self.assertEqual(run.returncode, 1)
        self.assertIn("launch 2 of no process", run.stderr)

    def test_strong_memory_hides_what_only_weak_memory_shows(self):
        self.assertEqual(self.heddle("--explore", "--memory-model=strong", *FLAGS).returncode, 0)

    def test_the_random_scheduler_hides_no_fault_of_the_usual_schedule(self):
        self.write("k.cl", """kernel void k(global int *p) {
            int me = get_global_id(0);
            if (atomic_inc(p) == me && atomic_inc(p + 1) == 15) __builtin_trap();
        }""")
        run = self.heddle("--explore=5", "--scheduler=random", "k.cl", "--global=16", "--local=1",
                          "zero:2")
        self.assertIn("heddle: trap", run.stderr)

    def test_a_deadlock_may_count_its_tries_in_memory(self):
        self.write("k.cl", """kernel void k(global int *p) {
            int me = get_global_id(0);
            while (atomic_xchg(p + me, 1)) atomic_inc(p + 2);
            while (atomic_xchg(p + 1 - me, 1)) atomic_inc(p + 2);
            atomic_xchg(p, 0);
            atomic_xchg(p + 1, 0);
        }""")
        run = self.heddle("--explore", "k.cl", "--global=2", "--local=1", "zero:3")
        self.assertIn("heddle: timeout", run.stderr)

    def test_a_long_queue_for_a_lock_is_no_hang(self):
        self.write("k.cl", """kernel void k(global int *p) {
            int ticket = atomic_inc(p), tries = 0;
            while (atomic_or(p + 1, 0) != ticket) tries++;
            atomic_max(p + 2, tries);
            atomic_inc(p + 1);
        }""")
        run = self.heddle("--explore", "k.cl", "--global=2048", "--local=1", "zero:3")
        self.assertEqual(run.returncode, 0, run.stderr)

    def test_a_hold_lasts_until_an_access_and_not_a_barrier(self):
        self.write("k.cl", """kernel void k(global int *p) {
            if (!get_local_id(0) && atomic_inc(p) != get_group_id(0)) atomic_inc(p + 1);
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (!get_group_id(0) && p[1 + get_local_id(0)]) __builtin_trap();
        }""")
        run = self.heddle("--explore", "k.cl", "--global=4", "--local=2", "zero:3")
        self.assertIn("until work-item 0 of work-group 1 had passed line 2", run.stderr)


class Programs(CommandTest):
    def explore(self, script, *flags):
        return self.python(PRELUDE + script, *flags or ["--explore"])

    def test_the_program_gets_one_runs_results_and_output(self):
        run = self.explore("program.count(one, (2,), (1,), buffer)\n"
                           "program.plain(one, (2,), (1,), buffer); show()")
        self.assertEqual((run.returncode, run.stdout), (0, "1\n1\n3 1\n"))
        self.assertEqual(run.stderr, "heddle: explored 4 schedules of 2 launches; the search was "
                                     "complete; 1 launch had nothing to interleave\n")

    def test_a_fault_is_reported_once_and_replays_in_its_launch(self):
        script = ("program.set(one, (1,), None, buffer); program.plain(one, (1,), None, buffer)\n"
                  "for _ in range(3): program.lose(one, (2,), (1,), buffer)\nshow()")
        run = self.explore(script)
        self.assertEqual((run.returncode, run.stdout), (1, "8 6\n"))
        self.assertEqual(run.stderr.count("heddle: trap"), 1)
        option = re.search(r"--replay lose:3:\S+", run.stderr)[0].split()
        self.assertRegex(self.explore(script, *option).stderr, "heddle: trap(.|\n)* in launch 3 ")

    def test_each_trial_starts_with_the_same_unwritten_bytes(self):
        run = self.explore("program.late(one, (2,), (1,), buffer, cl.Buffer(context, 1, 4)).wait()")
        self.assertIn("heddle: uninitialized", run.stderr)

    def test_a_launch_may_wait_for_another_queue(self):
        run = self.explore("program.wait_for(one, (2,), (1,), buffer); one.flush()\n"
                           "time.sleep(.2)\n"
                           "program.set(two, (1,), None, buffer).wait(); show()")
        self.assertEqual((run.returncode, run.stdout), (0, "1 2\n"), run.stderr)

    def test_a_launch_that_talks_to_the_host_runs_once(self):
        run = self.explore("""
flags = cl.svm_mem_flags
shared = cl.svm_empty(context, flags.SVM_FINE_GRAIN_BUFFER | flags.SVM_ATOMICS, 2, np.int32)
shared[:] = 0
program.wait_for(one, (2,), (1,), cl.SVM(shared)); one.flush()
while shared[1] < 2: pass
shared[0] = 1
one.finish(); print(*shared)""")
        self.assertEqual((run.returncode, run.stdout), (0, "1 2\n"), run.stderr)
        self.assertIn("1 launch ran once", run.stderr)

    def test_trials_follow_a_pointer_to_shared_memory(self):
        run = self.explore("""
flags = cl.svm_mem_flags.SVM_FINE_GRAIN_BUFFER
link, far = cl.svm_empty(context, flags, 1, np.uint64), cl.svm_empty(context, flags, 3, np.int32)
link[0], far[:] = far.ctypes.data, 0
program.follow(one, (2,), (1,), cl.SVM(link)).wait(); print(*far)""")
        self.assertEqual((run.returncode, run.stdout), (0, "2 1 1\n"), run.stderr)
        self.assertIn("explored 3 schedules", run.stderr)

    def test_it_needs_no_launcher(self):
        run = self.command(sys.executable, "-c",
                           PRELUDE + "program.lose(one, (2,), (1,), buffer).wait()",
                           env={"HEDDLE_EXPLORE": "20"})
        self.assertRegex(run.stderr, r"heddle: trap(.|\n)*\nheddle: explored \d+ schedules.*\n$")


class Portability(CommandTest):
    def answers(self, body, size, local):
        self.write("k.cl", f"kernel void k(global int *p) {{ int me = get_global_id(0); {body} }}")
        run = self.heddle("--portability", "--explore=40", "k.cl", f"--global={size}",
                          f"--local={local}", "zero:64")
        self.assertEqual(run.returncode, 0, run.stderr)
        return re.findall(r"^  (?:ends|same) .*?   +(.*)", run.stderr, re.MULTILINE)

    def test_a_plain_kernel(self):
        self.assertEqual(self.answers("p[me] = me;", 64, 32), ["yes"] * 4)

    def test_a_lock_in_a_sub_group(self):
        body = "while (atomic_xchg(p, 1)) {} atomic_inc(p + 1); atomic_xchg(p, 0);"
        self.assertEqual(self.answers(body, 8, 8), ["no: it hangs at k.cl:1", "yes", "yes", "yes"])

    def test_a_barrier_across_work_groups(self):
        body = "atomic_inc(p); while (atomic_or(p, 0) < 5) {}"
        self.assertEqual(self.answers(body, 12, 1)[:2],
                         ["yes", "no: it hangs at k.cl:1 with fewer than 5"])

    def test_results_that_change(self):
        self.assertEqual(self.answers("p[me] = sub_group_reduce_add(1);", 64, 64)[2:],
                         ["no: at 8, buffer 'p' differs at offset 0", "yes"])
        self.assertEqual(self.answers("p[1 + atomic_inc(p)] = me;", 2, 1)[3],
                         "no: buffer 'p' differs at offset 4")

    def test_a_launch_without_answers_says_why(self):
        self.write("k.cl", "kernel void k(global int *p) { __builtin_trap(); }")
        run = self.heddle("--portability", "k.cl", "--global=1", "zero:1")
        self.assertIn("no answers, since it fails under the usual schedule", run.stderr)

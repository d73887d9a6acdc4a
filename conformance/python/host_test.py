"""The host and a launch that fails or spins: it lives on, and it gets time to end a spin."""

import signal
import textwrap
from concurrent.futures import ThreadPoolExecutor

from conformance.harness.commands import ENGINES, CommandTest, Run

PRELUDE = '''
import ctypes, faulthandler, signal, threading, time
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, """
    kernel void fault(global int *p) { for (long i = get_global_id(0);; i += 64) p[i] = -1; }
    kernel void stall(global int *p) { named_barrier_sync(0, 65); }
    kernel void misuse(global int *p) { named_barrier_wait(0); }
    kernel void add(global int *p) { p[get_global_id(0)] += 1; }
    kernel void spin(global int *p) { while (atomic_or(p, 0) == 0) {} }
    kernel void relay(global int *p, global int *q) { spin(p); atomic_xchg(q, 1); }
    """).build()
ONE = np.ones(1, np.int32)

def zeros():
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4096, np.int32))

def start(kernel, *arguments, on=queue, items=64):
    event = kernel(on, (items,), (64,), *arguments)
    on.flush()
    return event

def fails(event):
    try:
        event.wait()
    except cl.Error:
        return event.command_execution_status < 0
    return False
'''

# Longer than it takes to report a deadlock. Nothing fails if the machine is slower than this.
PAUSE = "time.sleep(2.5)"


class Host(CommandTest):
    def script(self, text: str, *flags: str, before: str = "") -> Run:
        return self.python(f"{before}\n{PRELUDE}\n{textwrap.dedent(text)}\nprint('end')", *flags)

    def check(self, run: Run, status: int, *reports: str) -> None:
        self.assertEqual((run.returncode, run.stdout), (status, "end\n"), run.stderr)
        kinds = [line.split(" in kernel")[0] for line in run.stderr.splitlines()
                 if line.startswith("heddle: ")]
        self.assertEqual(kinds, [f"heddle: {kind}" for kind in reports])

    def test_after_each_failure_other_buffers_are_whole_and_the_next_launch_works(self) -> None:
        for engine in ENGINES:
            run = self.script("""
                before, victim, after = zeros(), zeros(), zeros()
                for round, name in enumerate(["fault", "stall", "misuse", "fault"], 1):
                    assert fails(start(getattr(program, name), victim, items=4096))
                    for buffer in before, after:
                        start(program.add, buffer, items=4096)
                        got = np.empty(4096, np.int32)
                        cl.enqueue_copy(queue, got, buffer)
                        assert (got == round).all()
                """, "--engine", engine)
            self.check(run, 1, "memory fault", "deadlock", "barrier misuse", "memory fault")

    def test_a_saved_binary_reports_lines_without_its_source(self) -> None:
        self.script("open('saved', 'wb').write(program.binaries[0])")
        run = self.script("""
            saved = cl.Program(context, context.devices, [open("saved", "rb").read()]).build()
            assert fails(start(saved.stall, zeros()))""", "--cache=off")
        self.check(run, 1, "deadlock")
        self.assertIn("<source>:3: work-items 0-63 wait on named barrier 0\n"
                      "     3 | kernel void stall(", run.stderr)

    def check_crash(self, run: Run, faults: int) -> None:
        self.assertEqual(run.returncode, -signal.SIGSEGV, run.stderr)
        self.assertEqual(run.stderr.count("heddle: memory fault"), faults)

    def test_the_hosts_own_crash_is_still_a_crash(self) -> None:
        self.check_crash(self.script("assert fails(start(program.fault, zeros()))\n"
                                     "ctypes.string_at(8)"), 1)

    def test_faulthandler_sees_the_hosts_faults_and_no_others(self) -> None:
        fault, crash = "assert fails(start(program.fault, zeros()))\n", "ctypes.string_at(8)"
        enable, disable = "faulthandler.enable()\n", "faulthandler.disable()\n"
        for run in (self.script(fault * 2 + crash, before="import faulthandler\n" + enable),
                    self.script(fault + (enable + disable) * 10 + enable + fault + crash)):
            self.check_crash(run, 2)
            self.assertEqual(run.stderr.count("Fatal Python error: Segmentation fault"), 1)

    def test_a_later_handler_gets_signals_that_are_sent(self) -> None:
        self.check(self.script("""
            start(program.add, zeros()).wait()
            seen = []
            signal.signal(signal.SIGSEGV, lambda *_: seen.append(1))
            assert fails(start(program.fault, zeros()))
            signal.raise_signal(signal.SIGSEGV)
            assert seen == [1]"""), 1, "memory fault")

    def test_a_spin_that_the_host_can_end_is_no_deadlock(self) -> None:
        scripts = [f"""
            flag = np.zeros(1, np.int32)
            event = start(program.spin, cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=flag))
            {PAUSE}
            flag[0] = 1
            event.wait()""", f"""
            flag = cl.fsvm_empty(context, 1, np.int32)
            flag[0] = 0
            threading.Thread(target=lambda: ({PAUSE}, flag.fill(1))).start()
            start(program.spin, cl.SVM(flag)).wait()""", f"""
            flag = zeros()
            mapped, _ = cl.enqueue_map_buffer(queue, flag, cl.map_flags.WRITE, 0, 1, np.int32)
            event = start(program.spin, flag)
            {PAUSE}
            mapped[0] = 1
            event.wait()""", f"""
            flag = zeros()
            mapped, _ = cl.enqueue_map_buffer(queue, flag[:128], cl.map_flags.WRITE, 0, 1, np.int32)
            event = start(program.spin, flag)
            {PAUSE}
            mapped[0] = 1
            event.wait()
            mapped[0] = 0
            event = start(program.spin, flag[:256])
            {PAUSE}
            mapped[0] = 1
            event.wait()""", f"""
            flag, other = zeros(), cl.CommandQueue(context)
            event = start(program.spin, flag)
            {PAUSE}
            cl.enqueue_copy(other, flag, ONE)
            event.wait()""", f"""
            flag, out_of_order = zeros(), cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
            assert not ctypes.CDLL("libOpenCL.so.1").clSetCommandQueueProperty(
                ctypes.c_void_p(queue.int_ptr), ctypes.c_uint64(out_of_order), True, None)
            event = start(program.spin, flag)
            {PAUSE}
            cl.enqueue_copy(queue, flag, ONE)
            event.wait()""", f"""
            flag, passed = np.zeros(1, np.int32), zeros()
            shared = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=flag)
            start(program.relay, shared, passed, on=cl.CommandQueue(context))
            threading.Thread(target=lambda: ({PAUSE}, {PAUSE}, {PAUSE}, flag.fill(1))).start()
            start(program.spin, passed).wait()"""]
        with ThreadPoolExecutor(len(scripts)) as pool:
            for run in pool.map(self.script, scripts):
                self.check(run, 0)

    def test_a_map_of_other_bytes_or_one_that_has_ended_hides_no_deadlock(self) -> None:
        self.check(self.script("""
            flag, write = zeros(), cl.map_flags.WRITE
            cl.enqueue_map_buffer(queue, flag[:128], write, 0, 1, np.int32)[0].base.release(queue)
            beside, _ = cl.enqueue_map_buffer(queue, flag[128:], write, 0, 1, np.int32)
            assert fails(start(program.spin, flag[:128]))"""), 1, "deadlock")

    def test_launches_that_wait_for_each_other_are_deadlocked(self) -> None:
        self.check(self.script("""
            a, b, other = zeros(), zeros(), cl.CommandQueue(context)
            events = start(program.relay, a, b), start(program.relay, b, a, on=other)
            assert all(map(fails, events))"""), 1, "deadlock", "deadlock")

    def test_a_host_that_only_polls_is_told_of_a_deadlock(self) -> None:
        self.check(self.script("""
            event = start(program.spin, zeros())
            while event.command_execution_status >= 0:
                time.sleep(0.01)"""), 1, "deadlock")

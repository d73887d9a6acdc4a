"""--check finds races between commands, and between a command and the host."""

from conformance.harness.scripts import ScriptTest

PRELUDE = """
import time
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
one, two = cl.CommandQueue(context), cl.CommandQueue(context)
loose = cl.CommandQueue(context, None, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
program = cl.Program(context, '''
kernel void put(global int *to, int first, int step) { to[first + step * get_global_id(0)] = 7; }
kernel void copy(global int *to, global const int *from) {
    to[get_global_id(0)] = from[get_global_id(0)];
}
kernel void count(global int *to) { atomic_inc(to); }''').build()
def zeros(words=64):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(words, np.int32))
def put(queue, to, first=0, step=1, items=32, **more):
    return program.put(queue, (items,), None, to, np.int32(first), np.int32(step), **more)
def copy(queue, source, **more):
    return program.copy(queue, (64,), None, zeros(), source, **more)
a = zeros()
"""


class Races(ScriptTest):
    before, after = PRELUDE, "\nfor queue in one, two, loose: queue.finish()\n"

    def test_all_that_orders_commands_raises_no_alarm(self):
        self.expect_nothing("""
put(one, a); copy(one, a); one.finish(); put(two, a).wait()
copy(two, a, wait_for=[put(one, a)]); two.finish()
event = put(one, a)
while event.command_execution_status: pass
put(loose, a); cl.enqueue_barrier(loose); copy(loose, a)
put(two, a, wait_for=[cl.enqueue_marker(loose)])
cl.enqueue_copy(two, np.zeros(64, np.int32), a)
gate = cl.UserEvent(context)
copy(one, a, wait_for=[gate]); put(two, a).wait(); gate.set_status(0); one.finish()
for _ in range(20): put(one, zeros()); put(two, zeros())
""")

    def test_other_bytes_reads_and_atomics_are_no_race(self):
        self.expect_nothing("""
put(one, a, 0, 2); put(two, a, 1, 2); one.finish(); two.finish()
copy(one, a); copy(two, a); one.finish(); two.finish()
for queue in one, two: program.count(queue, (64,), None, a)
big = zeros(1 << 23)
put(one, big, 0, 2, 1 << 22); put(two, big, 1, 2, 1 << 22)
""")

    def test_two_queues(self):
        self.expect("put(one, a, 5); time.sleep(0.1); copy(two, a)", "offset 20 of 'from'",
                    "write by clEnqueueNDRangeKernel of kernel put (command 1, on queue 1)",
                    "read by clEnqueueNDRangeKernel of kernel copy (command 2, on queue 2)")

    def test_long_launches(self):
        self.expect("big = zeros(1 << 23)\n"
                    "put(one, big, 0, 2, 1 << 22); put(two, big, 3, 1, 1 << 22)",
                    "offset 16 of 'to'")

    def test_a_transfer_on_a_queue_that_is_out_of_order(self):
        self.expect("cl.enqueue_fill_buffer(loose, a, np.int32(1), 64, 4); put(loose, a)",
                    "offset 64 of 'to'", "write by clEnqueueFillBuffer")

    def test_a_source_that_changes(self):
        self.expect("""
source = np.ones(64, np.int32)
event = cl.enqueue_copy(one, a, source, is_blocking=False)
source[63] = 2
event.wait()
""", "changed or freed the source", "clEnqueueWriteBuffer")

    def test_a_destination_holds_garbage_until_the_wait(self):
        self.expect_nothing("""
put(one, a, items=64)
host, b = np.full(64, 7, np.int32), zeros()
event = cl.enqueue_copy(one, host, a, is_blocking=False)
time.sleep(0.1)
assert 7 not in host
event.wait()
assert set(host) == {7}
events = [cl.enqueue_copy(one, host, a, is_blocking=False), time.sleep(0.05),
          cl.enqueue_copy(one, b, host, is_blocking=False),
          cl.enqueue_copy(one, host, zeros(), is_blocking=False)]
one.finish()
assert set(host) == {0}
cl.enqueue_copy(one, host, b)
assert set(host) == {7}
""")

    def test_user_events_that_hold_commands_back(self):
        self.expect_nothing("""
gate, host = cl.UserEvent(context), np.full(64, 3, np.int32)
view, _ = cl.enqueue_map_buffer(one, a, cl.map_flags.WRITE, 0, 64, np.int32)
view.base.release(one, wait_for=[gate])
view[0] = 1
gate.set_status(0)
copy(one, a).wait()
gate = cl.UserEvent(context)
event = cl.enqueue_copy(one, host, a, is_blocking=False, wait_for=[gate])
gate.set_status(-1)
one.finish()
assert set(host) == {3}
import os; os._exit(0)  # PyOpenCL complains of the failed event
""")

    def test_a_write_after_the_unmap(self):
        script = """
view, _ = cl.enqueue_map_buffer(one, a, cl.map_flags.WRITE, 0, 64, np.int32)
view[0] = 1
view.base.release(one)
%s
copy(one, a)
"""
        self.expect_nothing(script % "")
        self.expect(script % "view[1] = 2", "after its unmap", "clEnqueueUnmapMemObject", "copy")

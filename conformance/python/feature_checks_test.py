"""What --check and the deadlock proof say of unified memory, the host's own memory, command
buffers, pipes, the kernel's clock and device-side enqueue."""

from conformance.harness.commands import ENGINES
from conformance.harness.scripts import ScriptTest

PRELUDE = """
import ctypes, time
import numpy as np, pyopencl as cl
from ctypes import byref, c_int, c_size_t as size, c_void_p as pointer

platform = cl.get_platforms()[0]
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
device, loader = context.devices[0], ctypes.CDLL("libOpenCL.so.1")
loader.clGetExtensionFunctionAddressForPlatform.restype = pointer
NO_EVENTS = 0, None, None

def call(name, *arguments, result=c_int):
    address = (getattr(loader, name) if name[-3:] not in ("KHR", "TEL") else
               loader.clGetExtensionFunctionAddressForPlatform(pointer(platform.int_ptr),
                                                               name.encode()))
    function = ctypes.cast(address, ctypes.CFUNCTYPE(result))
    answer = function(*[pointer(a.int_ptr) if hasattr(a, "int_ptr") else a for a in arguments])
    assert bool(answer) == (result is pointer), (name, answer)
    return pointer(answer)
def build(source, standard="CL3.0"):
    return cl.Program(context, source).build("-cl-std=" + standard)
def zeros(words=64):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(words, np.int32))
def words_of(buffer):
    words = np.empty(buffer.size // 4, np.int32)
    cl.enqueue_copy(queue, words, buffer)
    return list(words)
def on_device(words, is_filled=True):
    made = call("clDeviceMemAllocINTEL", context, device, None, size(4 * words), 0, None,
                result=pointer)
    if is_filled:
        call("clEnqueueMemFillINTEL", queue, made, b"\\0", size(1), size(4 * words), *NO_EVENTS)
    return made
def launch(kernel, items, *arguments):
    for i, each in enumerate(arguments):
        if isinstance(each, pointer):
            call("clSetKernelArgMemPointerINTEL", kernel, i, each)
        else:
            kernel.set_arg(i, each)
    call("clEnqueueNDRangeKernel", queue, kernel, 1, None, byref(size(items)), None, *NO_EVENTS)
def address_of(array):
    return pointer(array.ctypes.data)
BOX = "typedef struct { global int *p; long n; } box;"
def boxed(address):
    return np.array([address.value, 0], np.uint64).view("V16")[0]
def copy(target, source, words, blocks=1):
    call("clEnqueueMemcpyINTEL", queue, blocks, target, source, size(4 * words), *NO_EVENTS)
"""

CHILDREN = """
modes = cl.command_queue_properties
call("clCreateCommandQueue", context, device,
     size(modes.OUT_OF_ORDER_EXEC_MODE_ENABLE | modes.ON_DEVICE | modes.ON_DEVICE_DEFAULT), None,
     result=pointer)
def parent(source):
    return build("#define ENQUEUE(...) enqueue_kernel(get_default_queue(), "
                 "CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), __VA_ARGS__)\\n" + source).k
"""

RECORDING = """
loose = cl.CommandQueue(context, None, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
commands = call("clCreateCommandBufferKHR", 1, byref(pointer(loose.int_ptr)), None, None,
                result=pointer)
a, put = zeros(), build("kernel void put(global int *to) { to[get_global_id(0)] = 7; }").put
put.set_arg(0, a)
def record_put():
    call("clCommandNDRangeKernelKHR", commands, None, None, put, 1, None, byref(size(8)), None,
         *NO_EVENTS, None)
def record_barrier():
    call("clCommandBarrierWithWaitListKHR", commands, None, None, *NO_EVENTS, None)
def enqueue():
    call("clFinalizeCommandBufferKHR", commands)
    call("clEnqueueCommandBufferKHR", 0, None, commands, *NO_EVENTS)
"""


class OneQueueTest(ScriptTest):
    before, after = PRELUDE, "\nqueue.finish()"


class UnifiedMemory(OneQueueTest):
    def test_an_overrun(self):
        self.expect("""
launch(build("kernel void k(global int *p) { p[get_global_id(0)] = 1; }").k, 17, on_device(16))
""", "write", "device allocation 'p'", "64 bytes")

    def test_an_uninitialised_read(self):
        script = """
launch(build("kernel void k(global int *p) { if (p[1]) p[0] = 1; }").k, 1, on_device(2, %s))
"""
        self.expect_nothing(script % True)
        self.expect(script % False, "uninitialized", "device allocation 'p'")

    def test_an_integer_that_looks_like_an_address_hides_no_deadlock(self):
        self.expect("""
host = np.zeros(1, np.int32)
box = np.array([on_device(2).value, host.ctypes.data], np.uint64).view("V16")[0]
launch(build(BOX + '''kernel void k(box b, long n) {
    while (!atomic_or(b.p, 0)) b.p[1] = b.n > n;
}''').k, 1, box, np.uint64(host.ctypes.data))
""", "deadlock")

    def test_the_destructor_of_a_buffer_may_free_what_it_borrowed(self):
        self.expect_nothing("""
words, freed = call("clHostMemAllocINTEL", context, None, size(4), 0, None, result=pointer), []
over = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=c_int.from_address(words.value))
free = ctypes.CFUNCTYPE(None, pointer, pointer)(
    lambda *_: freed.append(call("clMemFreeINTEL", context, words)))
call("clSetMemObjectDestructorCallback", over, free, None)
launch(build("kernel void k(global int *p) { *p = 1; }").k, 1, over)
over.release()
while not freed: time.sleep(0.01)
""")

    def test_a_use_after_a_free_is_not_hidden_by_the_next_allocation(self):
        self.expect("""
stale = on_device(4, False)
call("clMemFreeINTEL", context, stale)
on_device(4)
launch(build("kernel void k(global int *p) { *p = 1; }").k, 1, stale)
""", "in no buffer or variable")

    def test_a_deadlock(self):
        self.expect("""
launch(build("kernel void k(global atomic_int *p) { while (!atomic_load(p + 1)); }").k, 1,
       on_device(2))
""", "deadlock", "device allocation p[1], which holds 0")

    def test_a_loop_that_counts_in_unnamed_memory_is_no_deadlock(self):
        self.expect_nothing("""
kernel = build(BOX + '''kernel void k(box b, volatile global int *done) {
    while (!*done) if (++*b.p == 3000000) *done = 1;
}''').k
host = np.zeros(1, np.int32)
for counter in on_device(1), address_of(host):
    done = zeros(1)
    launch(kernel, 1, boxed(counter), done)
    assert words_of(done) == [1]
""", "--engine=vector")

    def test_a_copy_outside_its_allocation(self):
        start = "words, a = on_device(4), zeros()\n"
        self.expect(start + """
queue.finish(); call("clMemFreeINTEL", context, words); copy(on_device(1 << 20), words, 4)
""", "clEnqueueMemcpyINTEL", "has been freed")
        self.expect(start + """
call("clEnqueueReadBuffer", queue, a, 1, size(0), size(20), words, *NO_EVENTS)
""", "clEnqueueReadBuffer", "passes the end")

    def test_a_free_needs_a_wait_however_soon_the_command_ends(self):
        self.expect('p = on_device(4); time.sleep(0.2); call("clMemFreeINTEL", context, p)',
                    "clMemFreeINTEL", "has not waited")

    def test_a_blocking_free_is_a_wait_however_soon_the_command_ends(self):
        self.expect_nothing("""
words, host = on_device(4), np.ones(4, np.int32)
copy(address_of(host), words, 4, blocks=0)
time.sleep(0.2)
call("clMemBlockingFreeINTEL", context, words)
assert set(host) == {0}
""")

    def test_an_allocation_that_is_never_freed_is_a_leak(self):
        self.assertIn("an allocation of 12 bytes",
                      "".join(self.reports("on_device(3)", "--check=leaks")))

    def test_an_allocation_outlasts_a_launch_that_has_reached_it(self):
        self.expect_nothing("""
kernel = build('''kernel void k(ulong address, global atomic_int *step) {
    global int *p = (global int *)address;
    p[0] = 1;
    atomic_store(step, 1);
    while (atomic_load(step) != 2);
    p[1] = 1;
}''').k
INDIRECT_DEVICE_ACCESS = 0x4201
call("clSetKernelExecInfo", kernel, INDIRECT_DEVICE_ACCESS, size(4), byref(c_int(1)))
large, step = on_device(20 << 20, False), np.zeros(1, np.int32)
launch(kernel, 1, np.uint64(large.value), address_of(step))
while not step[0]: time.sleep(0.01)
call("clMemFreeINTEL", context, large)
step[0] = 2
""")


class HostMemory(OneQueueTest):
    """A copy that does not block is ordered with the other commands of its queue."""

    def test_a_kernel_between_two_copies(self):
        self.expect_nothing("""
add = build("kernel void k(global int *p) { p[get_global_id(0)] += 1; }").k
host, a = np.full(64, 9, np.int32), zeros()
gate = cl.UserEvent(context)
events = [cl.enqueue_copy(queue, host, a, is_blocking=False, wait_for=[gate]),
          launch(add, 64, address_of(host)),
          cl.enqueue_copy(queue, a, host, is_blocking=False)]
gate.set_status(0)
assert set(words_of(a)) == set(host) == {1}
""")

    def test_a_kernel_that_finds_the_pointer_in_a_struct_or_in_memory(self):
        self.expect_nothing("""
program = build(BOX + '''kernel void given(box b) { ++*b.p; }
kernel void found(global box *b) { ++*b->p; }''')
host, table = np.full(1, 9, np.int32), on_device(4)
entry = boxed(address_of(host)).tobytes()
copy(table, entry, 4)
for kernel, argument in (program.given, boxed(address_of(host))), (program.found, table):
    copy(address_of(host), on_device(1), 1, blocks=0)
    launch(kernel, 1, argument)
    queue.finish()
    assert host[0] == 1
""")

    def test_a_kernel_that_cannot_reach_it_leaves_a_copy_watched(self):
        self.expect_nothing("""
words, host = on_device(1), np.zeros(1, np.uint32)
launch(build(BOX + "kernel void k(box b, global int *p) { *b.p = *p; }").k, 1, boxed(words), words)
copy(address_of(host), words, 1, blocks=0)
time.sleep(0.2)
assert host[0] == 0xa5a5a5a5
""")

    def test_a_native_kernel_that_ends_a_user_event(self):
        self.expect_nothing("""
a, gate = zeros(), cl.UserEvent(context)
launch(build("kernel void k(global int *p) { *p = 1; }").k, 1, a)
end = ctypes.CFUNCTYPE(None, pointer)(lambda _: gate.set_status(0))
call("clEnqueueNativeKernel", queue, end, None, size(0), 0, None, None, *NO_EVENTS)
cl.enqueue_copy(cl.CommandQueue(context), np.zeros(1, np.int32), a, wait_for=[gate])
""")

    def test_a_buffer_that_lies_over_a_variable(self):
        self.expect_nothing("""
program = build('''global int word;
kernel void k(global int *p, global int *out) { word = 1; *p = 2; *out = word; }''')
address, out = pointer(), zeros(1)
call("clGetDeviceGlobalVariablePointerINTEL", device, program, b"word", None, byref(address))
over = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=c_int.from_address(address.value))
launch(program.k, 1, over, out)
assert words_of(out) == [2]
""", "--engine=vector")

    def test_a_native_kernel_after_a_copy(self):
        self.expect_nothing("""
host, seen = np.full(64, 9, np.int32), []
look = ctypes.CFUNCTYPE(None, pointer)(lambda _: seen.extend(host))
event = cl.enqueue_copy(queue, host, zeros(), is_blocking=False)
call("clEnqueueNativeKernel", queue, look, None, size(0), 0, None, None, *NO_EVENTS)
queue.finish()
assert set(seen) == {0}
""")

    def test_a_kernel_after_a_copy_to_the_address_of_a_variable(self):
        self.expect_nothing("""
program = build("global int word; kernel void k(global int *p) { *p = word; }")
address, five, a = pointer(), c_int(5), zeros(1)
call("clGetDeviceGlobalVariablePointerINTEL", device, program, b"word", None, byref(address))
call("clEnqueueMemcpyINTEL", queue, 0, address, byref(five), size(4), *NO_EVENTS)
launch(program.k, 1, a)
assert words_of(a) == [5]
""")


class Children(OneQueueTest):
    SIBLINGS = CHILDREN + """
a = zeros(4)
launch(parent('''kernel void k(global int *p) {
    clk_event_t first;
    ENQUEUE(0, NULL, &first, ^{ p[get_global_id(0)] = 1; });
    ENQUEUE(%s, NULL, ^{ p[get_global_id(0)] += 2; });
    release_event(first);
}'''), 1, a)
"""

    def test_siblings_race(self):
        self.expect(self.SIBLINGS % "0, NULL", "data race", "offset 0 of 'p'",
                    "write by enqueue_kernel")

    def test_an_event_orders_siblings(self):
        self.expect_nothing(self.SIBLINGS % "1, &first" + "assert words_of(a) == [3] * 4")

    def test_a_child_overruns_what_it_has_captured(self):
        self.expect(CHILDREN + """
a = zeros(4)
launch(parent("kernel void k(global int *p) { ENQUEUE(^{ p[get_global_id(0) + 1] = 1; }); }"), 1, a)
""", "write", "buffer 'p'")

    def run_parent(self, source, *flags, items=1):
        script = f"a = zeros(4); launch(parent({source!r}), {items}, a); print(*words_of(a))"
        return self.python(PRELUDE + CHILDREN + script, *flags)

    def test_a_child_that_counts_in_memory_is_no_deadlock(self):
        run = self.run_parent("""kernel void k(global int *p) { ENQUEUE(^{
            volatile global int *done = p;
            while (!get_global_id(0) && !*done) if (++p[1] == 3000000) *done = 1; }); }""")
        self.assertEqual((run.stdout, run.stderr), ("1 3000000 0 0\n", ""))

    def test_a_circle_of_events_is_a_deadlock(self):
        run = self.run_parent("""void inner(global int *p) {
            ENQUEUE(1, (global clk_event_t *)p, NULL, ^{}); }
        kernel void k(global int *p) { ENQUEUE(0, NULL, (global clk_event_t *)p, ^{ inner(p); }); }
        """)
        self.assertIn("deadlock in kernel k: what it has enqueued waits in a circle", run.stderr)

    def test_a_kernel_that_keeps_trying_a_full_queue_gets_room(self):
        run = self.run_parent("""kernel void k(global int *p) {
            while (enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                                  ^{ atomic_inc(p); })); }""", items=40000)
        self.assertEqual((run.stdout, run.stderr), ("40000 0 0 0\n", ""))

    def test_a_full_queue_goes_on_refusing(self):
        run = self.run_parent("""kernel void k(global int *p) {
            while (!enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                                   ^{}));
            atomic_inc(p); }""", items=70000)
        self.assertEqual((run.stdout, run.stderr), ("70000 0 0 0\n", ""))

    def test_what_is_said_of_a_family(self):
        for source, flags, words in [
            ("kernel void k(global int *p) { enqueue_kernel(get_default_queue(), 0, "
             "ndrange_1D(4, 1 << 20), ^{}); }", [], "enqueue_kernel fails: the range"),
            ("kernel void k(global int *p) { clk_event_t e[1]; ENQUEUE(0, NULL, &e[0], ^{}); "
             "ENQUEUE(2, e, NULL, ^{}); }", [], "offset 8 of private variable 'e'"),
            ("kernel void k(global int *p) { ENQUEUE(^{ p[4] = 1; }); }", ["--check-kernel=k"],
             "offset 16 of buffer 'p'"),
            ("void inner(global int *p) { ENQUEUE(^{ p[1] = p[0]; }); } "
             "kernel void k(global int *p) { enqueue_kernel(get_default_queue(), "
             "CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ inner(p); }); p[0] = 1; }", [],
             "bytes of 'p' that kernel k does"),
            ("kernel void k(global int *p) { clk_event_t e = create_user_event(); "
             "ENQUEUE(1, &e, NULL, ^{ p[1] = p[0]; }); "
             "ENQUEUE(^{ if (!get_global_id(0)) set_user_event_status(e, 0), p[0] = 1; }); }", [],
             "may start before that has ended"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.run_parent(source, "--check", *flags).stderr)

    def test_the_times_of_a_child_need_two_words(self):
        script = CHILDREN + """
a = zeros(%d)
launch(parent('''kernel void k(global ulong *p) {
    clk_event_t child;
    ENQUEUE(0, NULL, &child, ^{});
    capture_event_profiling_info(child, CLK_PROFILING_COMMAND_EXEC_TIME, p);
    release_event(child);
}'''), 1, a)
assert words_of(a)[0]
"""
        self.expect_nothing(script % 4)
        self.expect(script % 2, "out of bounds", "offset 8 of buffer 'p'")

    def test_a_child_reads_the_image_and_the_text_of_its_parent(self):
        self.expect_nothing(CHILDREN + """
a, image = zeros(4), cl.image_from_array(context, np.full((4, 4), 5, np.int32))
launch(parent('''kernel void k(global int *p, read_only image2d_t image) {
    constant char *text = "abcd";
    ENQUEUE(^{ int i = get_global_id(0); p[i] = read_imagei(image, (int2)i).x + text[i]; });
}'''), 1, a, image)
assert words_of(a) == [102, 103, 104, 105]
""")


class CommandBuffers(OneQueueTest):
    def test_unordered_commands_race(self):
        self.expect(RECORDING + "record_put(); record_put(); enqueue(); loose.finish()",
                    "data race", "offset 0 of 'to'", "clCommandNDRangeKernelKHR of kernel put")

    def test_a_barrier_orders_them(self):
        self.expect_nothing(
            RECORDING + "record_put(); record_barrier(); record_put(); enqueue(); loose.finish()")

    def test_a_barrier_orders_nothing_outside_its_buffer(self):
        self.expect(RECORDING + """
record_put(); record_barrier(); enqueue()
time.sleep(0.3)
put(loose, (8,), None, a); loose.finish()
""", "data race", "clCommandNDRangeKernelKHR", "clEnqueueNDRangeKernel")


class Kernels(OneQueueTest):
    def test_a_right_use_of_a_pipe(self):
        self.expect_nothing("""
program = build('''kernel void put(write_only pipe int p) {
    int packet = get_global_id(0);
    reserve_id_t id = work_group_reserve_write_pipe(p, get_local_size(0));
    write_pipe(p, id, get_local_id(0), &packet);
    work_group_commit_write_pipe(p, id);
    write_pipe(p, &packet);
}
kernel void take(read_only pipe int p, global int *sum) {
    for (int packet; !read_pipe(p, &packet);) atomic_add(sum, packet);
}''')
pipe, total = cl.Pipe(context, 0, 4, 150, ()), zeros(1)
for _ in range(2):
    program.put(queue, (64,), (16,), pipe)
    program.take(queue, (32,), (16,), pipe, total)
assert words_of(total) == [4 * sum(range(64))]
""")

    def test_wrong_uses_of_a_pipe(self):
        script = """
program = build('''#define PUT(id, i) write_pipe(p, id, i, &packet)
#define END commit_write_pipe(p, id)
kernel void put(write_only pipe int p) {
    int packet = 1;
    reserve_id_t id = reserve_write_pipe(p, 2);
    %s;
}
kernel void take(read_only pipe int p, global int *sum) {
    for (int packet; !read_pipe(p, &packet);) if (packet) ++*sum;
}''')
pipe, total = cl.Pipe(context, 0, 4, 16, ()), zeros(1)
program.put(queue, (2,), (2,), pipe)
program.take(queue, (1,), None, pipe, total)
"""
        fine = "PUT(id, 0); PUT(id, 1); END;"
        for body, words in {
            "PUT(id, 2);" + fine: "has no such packet",
            "PUT(id, 0)": "is never committed",
            fine + "PUT(id, 0)": "is used after its commit",
            fine + "PUT(reserve_write_pipe(p, 17), 0)": "is not valid",
            fine + "id = work_group_reserve_write_pipe(p, get_local_id(0));"
                   "work_group_commit_write_pipe(p, id)": "give different counts",
            fine + "int fresh; write_pipe(p, &fresh)": "never written decides a branch",
        }.items():
            with self.subTest(words):
                self.expect(script % body, words)

    def test_a_spin_that_watches_the_clock_is_no_deadlock(self):
        self.expect_nothing("""
a = zeros(2)
launch(build('''kernel void k(global atomic_int *p) {
    ulong end = clock_read_device() + 2500000000;
    while (!atomic_load(p) && clock_read_device() < end);
    atomic_store(p + 1, 1);
}''').k, 1, a)
assert words_of(a) == [0, 1]
""", "--engine=vector")

    def test_a_format_that_is_not_a_literal(self):
        script = PRELUDE + """
build('''const constant char *constant formats[] = {"even %d\\\\n", "odd %d, %s\\\\n"};
kernel void k() {
    for (int i = 0; i < get_num_groups(0) + 1; i++) printf(formats[i], i, "yes");
}''', "CLC++").k(queue, (1,), None).wait()
"""
        for flags in *([f"--engine={engine}"] for engine in ENGINES), ["--check"]:
            with self.subTest(flags):
                run = self.python(script, *flags)
                self.assertEqual((run.returncode, run.stdout), (0, "even 0\nodd 1, yes\n"),
                                 run.stderr)

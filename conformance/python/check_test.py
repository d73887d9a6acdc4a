"""--check with memory that the host shapes, and the options that shape its reports."""

import json
import re
import shlex
import shutil

from conformance.harness.commands import CommandTest, Run
from conformance.harness.paths import ROOT

PRELUDE = """
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
flags = cl.mem_flags
def filled(size=1024, more=0):
    return cl.Buffer(context, flags.COPY_HOST_PTR | more, hostbuf=np.zeros(size // 4, np.int32))
def words(buffer):
    copy = np.empty(buffer.size // 4, np.int32)
    cl.enqueue_copy(queue, copy, buffer)
    return copy
def run(name, *arguments, size=(64,)):
    program = cl.Program(context, "#define NAME " + name + "\\n" + SOURCE).build("-cl-std=CL3.0")
    program.all_kernels()[0](queue, size, None, *arguments).wait()
SOURCE = '''kernel void NAME(global int *to, global int *from) {
    to[get_global_id(0)] = from[get_global_id(0)] + 1;
}'''
"""

FAULTY = """
    int get(global int *p, int i) { return p[i]; }
    int twice(global int *p, int i) { return 2 * get(p, i); }
    kernel void first(global int *p) {
        int i = get_global_id(0) + 4 * get_global_id(1);
        p[0] = twice(p, i + 10) + i;
    }
"""


class HostMemory(CommandTest):
    def summaries(self, script: str, *flags: str) -> dict[str, str]:
        """By kernel. The scripts give each launch a name of its own."""
        run = self.python(PRELUDE + script, "--check", "--log-format=json", *flags)
        self.assertNotIn("Traceback", run.stderr)
        found: dict[str, list[str]] = {}
        for report in map(json.loads, run.stderr.splitlines()[:-1]):
            found.setdefault(report["kernel"], []).append(report["summary"])
        return {kernel: "\n".join(texts) for kernel, texts in found.items()}

    def expect(self, script: str, wanted: dict[str, str], *flags: str) -> None:
        found = self.summaries(script, *flags)
        self.assertEqual(found.keys(), wanted.keys(), found)
        for kernel, words in wanted.items():
            self.assertIn(words, found[kernel])

    def test_sub_buffers_have_their_own_bounds_and_share_their_bytes(self) -> None:
        self.expect("""
whole = filled(2048)
run("apart", whole[:256], whole[256:512])
run("same", whole, whole)
run("overlapping", whole[128:512], whole[:512])
whole = filled(2048)
run("overrun", whole[:128], filled())
assert list(words(whole)[31:34]) == [1, 0, 0]
""", {"overlapping": "a read and a write", "overrun": "offset 128 of buffer 'to', which has 128"})

    def test_flags_and_mappings_forbid_accesses(self) -> None:
        self.expect("""
locked = filled(more=flags.READ_ONLY)
run("only_read", locked, filled())
assert not words(locked).any()
run("only_written", filled(), filled(more=flags.WRITE_ONLY))
whole = filled()
view, _ = cl.enqueue_map_buffer(queue, whole, cl.map_flags.READ, 512, 16, np.int32)
run("beside_the_map", whole, filled())
run("into_the_map", whole[512:], filled())
view.base.release(queue)
run("unmapped", whole[512:], filled())
host = np.zeros(70, np.int32)
run("odd_host_address", cl.Buffer(context, flags.USE_HOST_PTR, hostbuf=host.view("b")[1:]), whole)
run("no_buffer", None, whole)
""", {"only_read": "read-only", "only_written": "write-only", "into_the_map": "mapped",
            "no_buffer": "null pointer"})

    def test_buffers_are_unwritten_until_something_writes_them(self) -> None:
        self.expect("""
def fresh():
    return cl.Buffer(context, 0, 512)
run("fresh", filled(), fresh())
first, second = fresh(), fresh()
run("writer", first, filled())
run("after_a_kernel", filled(), first)
cl.enqueue_copy(queue, second, first)
run("after_a_copy", filled(), second)
run("past_the_copy", filled(), second[256:])
cl.enqueue_fill_buffer(queue, second, np.int32(1), 256, 128)
cl.enqueue_copy(queue, second[384:], np.zeros(16, np.int32))
cl.enqueue_map_buffer(queue, second, cl.map_flags.WRITE, 448, 16, np.int32)[0].base.release(queue)
run("after_the_host", filled(), second[256:])
third = fresh()
run("Unchecked", third, fresh())
run("after_an_unchecked_kernel", filled(), third)
""", {"fresh": "offset 0 of buffer 'from'", "past_the_copy": "never written"},
            "--check-kernel=[[:lower:]]*")

    def test_pointers_from_shared_memory_keep_to_their_allocations(self) -> None:
        self.expect("""
SOURCE = '''kernel void NAME(global int *global *rows, int shift) {
    rows[get_global_id(0) % 2][get_global_id(0) / 2 + shift] += get_global_id(0);
}'''
rows = [cl.fsvm_empty(context, 32, np.int32) for _ in range(2)]
table = cl.fsvm_empty(context, 2, np.uint64)
table[:] = [row.ctypes.data for row in rows]
run("inside", cl.SVM(table), np.int32(0))
run("outside", cl.SVM(table), np.int32(1))
table[0] = table[1]
run("aliased", cl.SVM(table), np.int32(0))
""", {"outside": "offset 128 of the shared allocation", "aliased": "a read and a write"})

    def test_a_pointer_from_another_kernel_finds_its_variable(self) -> None:
        self.expect("""
program = cl.Program(context, '''global int table[8], *global cursor;
kernel void aim(void) { cursor = table; }
kernel void within(void) { cursor[7] = 1; }
kernel void beyond(void) { cursor[8] = 1; }''').build("-cl-std=CL3.0")
for name in "aim", "within", "beyond":
    getattr(program, name)(queue, (1,), None).wait()
""", {"beyond": "offset 32 of variable 'table'"})

    def test_images(self) -> None:
        self.expect("""
SOURCE = '''
kernel void NAME(write_only image2d_t to, image2d_t from, sampler_t how, int shift, int fold) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, (at + shift) / fold, read_imagef(from, how, at + 1) +
                 read_imagef(from, how, convert_float2(at) + 0.5f) + at.x / 8.0f);
}'''
def go(name, mode, shift=0, fold=1):
    images = [cl.image_from_array(context, np.zeros((4, 8, 4), np.uint8), 4, access, True)
              for access in "wr"]
    sampler = cl.Sampler(context, False, mode, cl.filter_mode.NEAREST)
    run(name, *images, sampler, np.int32(shift), np.int32(fold), size=(8, 4))
go("clamped", cl.addressing_mode.CLAMP)
go("unaddressed", cl.addressing_mode.NONE)
SOURCE = SOURCE.replace("at + 1", "at").replace("0.5f", "0.5f + shift")
go("unaddressed_float", cl.addressing_mode.NONE, shift=-1, fold=1)
go("shifted", cl.addressing_mode.CLAMP, shift=1)
go("folded", cl.addressing_mode.CLAMP, fold=2)
""", {"unaddressed": "of image 'from', which has 8 x 4", "shifted": "pixel (8, 1, 0) of image 'to'",
            "unaddressed_float": "pixel (-1, -1, 0) of image 'from'", "folded": "two writes"})

    def test_a_large_launch_keeps_its_memory_small_and_its_first_read(self) -> None:
        self.expect("""
import resource
SOURCE = '''kernel void NAME(global uchar *bytes) {
    size_t id = get_global_id(0);
    if (id >= 64)
        bytes[id] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (bytes[id ^ 1] + bytes[id ^ 2] == 2 && id == 999999)
        bytes[5] = 3;
}'''
run("small", filled())
buffer = filled(1 << 20)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
run("large", buffer, size=(1 << 20,))
assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 16 * 1024
""", {"large": "a read and a write at offset 5 "}, "--engine=interpreter")

    def test_a_site_is_reported_once_and_counted_over_all_launches(self) -> None:
        run = self.python(PRELUDE + 'for _ in range(3): run("k", filled(248), filled())', "--check")
        self.assertEqual(run.stderr.count("out of bounds"), 1)
        self.assertEqual(run.stderr.splitlines()[-2:],
                         ["heddle: 6 times in all at <source>:3 in kernel k",
                          "heddle: 6 errors at 1 site"])


class Reports(CommandTest):
    def check(self, *flags: str, source: str = FAULTY) -> Run:
        path = self.write("k.cl", source)
        return self.heddle(*flags, path, "--global=4,2", "--local=2,2", "zero:16")

    def kinds(self, *flags: str) -> list[str]:
        return re.findall(r"^heddle: (.*) in kernel", self.check(*flags).stderr, re.MULTILINE)

    def test_a_report_has_all_that_is_needed_to_fix_the_fault(self) -> None:
        run = self.check("--check=bounds")
        self.assertEqual(run.returncode, 1)
        self.assertEqual(run.stderr.splitlines(), [
            "heddle: out of bounds in kernel first: read of 4 bytes at offset 64 of buffer 'p', "
            "which has 64 bytes (2 times)",
            "k.cl:1: read by work-item (0, 1) of work-group (1, 0), global ID (2, 1)",
            "     1 | int get(global int *p, int i) { return p[i]; }",
            "       | with i = 16",
            "k.cl:2: in this call of get",
            "     2 | int twice(global int *p, int i) { return 2 * get(p, i); }",
            "k.cl:5: in this call of twice",
            "     5 | p[0] = twice(p, i + 10) + i;",
            "heddle: 2 errors at 1 site"])

    def test_same_value_alone_finds_a_race_with_an_async_copy(self) -> None:
        run = self.check("--check=same-value", source="""
            kernel void k(global int *p) {
                local int tile[4];
                event_t done = async_work_group_copy(tile, p, 4, 0);
                barrier(CLK_LOCAL_MEM_FENCE);
                p[4 + get_global_id(0) + 4 * get_global_id(1)] = tile[0];
                wait_group_events(1, &done);
            }""")
        self.assertIn("an access during an async copy", run.stderr)

    def test_checks_and_kernels_can_be_chosen(self) -> None:
        self.assertEqual(self.kinds("--check"), ["data race", "out of bounds"])
        self.assertEqual(self.kinds("--check=races,barriers"), ["data race"])
        self.assertEqual(self.kinds("--check=uninitialized"), [])
        self.assertEqual(len(self.kinds("--check", "--check-kernel=f*", "--check-kernel=*t")), 2)
        run = self.check("--check", "--check-kernel=second")
        self.assertEqual(run.returncode, 1)
        self.assertIn("--check-kernel 'second' matches no kernel that was launched", run.stderr)
        self.assertNotIn("out of bounds", run.stderr)

    def test_writes_of_the_same_value_are_reported_on_request(self) -> None:
        source = "kernel void k(global int *p) { p[0] = 1; }"
        self.assertEqual(self.check("--check", source=source).returncode, 0)
        self.assertIn("of the same value", self.check("--check=all", source=source).stderr)

    def test_reports_past_the_limit_are_only_counted(self) -> None:
        run = self.check("--check", "--max-errors=1")
        self.assertEqual(run.stderr.count(" in kernel "), 1)
        self.assertRegex(run.stderr, "at 2 sites; --max-errors left out 1 report\n$")

    def test_the_log_takes_the_place_of_standard_error(self) -> None:
        self.write("the log", "from an earlier run\n")
        run = self.check("--check", "--log", "the log")
        self.assertEqual((run.returncode, run.stderr), (1, ""))
        self.assertEqual((self.folder / "the log").read_text(), self.check("--check").stderr)
        self.assertEqual(self.check("--check", "--log", "no/such/folder").returncode, 2)

    def test_json_has_the_facts_apart_and_keeps_any_source_as_text(self) -> None:
        line = b'kernel void k(global int *p) { p[16] = 1; } // "caf\xe9" \\ \x1b \xc3\xa9'
        (self.folder / "k.cl").write_bytes(b"\xef\xbb\xbf\r\n" + line + b"\r\n")
        run = self.heddle("--check", "--log-format=json", "k.cl", "zero:16", "--offset=5")
        report, totals = map(json.loads, run.stderr.splitlines())
        note = report["notes"][0]
        self.assertEqual([report[key] for key in ("kind", "kernel", "variable", "offset", "size")],
                         ["out of bounds", "k", "p", 64, 64])
        self.assertEqual((note["file"], note["line"], note["global_id"]), ("k.cl", 2, [5, 0, 0]))
        self.assertTrue(note["source"].endswith('// "caf?" \\ \x1b é'), note["source"])
        self.assertEqual((totals["kind"], totals["errors"]), ("totals", 1))

    def test_the_guide_shows_real_output(self) -> None:
        shutil.copytree(ROOT / "kernels/examples/faults", self.folder, dirs_exist_ok=True)
        guide = (ROOT / "docs/debugging.md").read_text()
        sessions = re.findall(r"```console\n\$ heddle (.*?)\n(.*?)```", guide, re.DOTALL)
        self.assertEqual(len(sessions), 6)
        for command, shown in sessions:
            typed = "\n".join(re.findall(r"^\(heddle\) (.*)", shown, re.MULTILINE))
            run = self.heddle(*shlex.split(command.replace("--debug", "--commands -")), input=typed)
            self.assertEqual(sorted((run.stdout + run.stderr).splitlines()),
                             sorted(shown.splitlines()))

    def test_the_checkers_work_beside_the_timing_model(self) -> None:
        self.assertEqual(sorted(self.kinds("--check", "--timing")), ["data race", "out of bounds"])

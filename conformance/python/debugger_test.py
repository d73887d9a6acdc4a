"""The debugger: scripts of commands, the terminal, editors, --print, and values in reports."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

from conformance.harness.commands import SECONDS, CommandTest
from conformance.harness.paths import LAUNCHER

TYPES = """
    enum colour { RED, GREEN = 5 };
    typedef struct { int x; float4 v; short a[3]; union { char c; uchar u; }; } thing;
    constant int table[4] = {10, 20, 30, 40};
    __attribute__((noinline)) int twice(int n) {
        int doubled = 2 * n;
        return doubled;
    }
    kernel void k(global int *out, global const int *in, int scale) {
        local int tile[32];
        int me = get_local_id(0);
        enum colour c = me % 2 ? GREEN : RED;
        thing t = {me, (float4)(1.5f, 2, 3, me), {1, 2, 3}, {-1}};
        float3 f = (float3)(0.1f, me, -2);
        int grid[2][3] = {{1, 2, 3}, {4, 5, me}};
        local int *mine = &tile[me];
        *mine = table[me % 4];
        barrier(CLK_LOCAL_MEM_FENCE);
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            if (me % 2)
                sum += twice(i + me);
            else
                sum -= in[i];
        }

        out[get_global_id(0)] += sum * scale + tile[31 - me] + t.x + grid[1][2];
        for (int j = 0; j < 3; j++) f.x += j;
    }
"""
RANGE = "--global", "64", "--local", "32", "zero:64", "count:33", "3"

TRAP = """
    #include <assert.h>
    kernel void k(global int *out, int limit) {
        int i = get_global_id(0);
        out[i] += 5;
        if (i == 1) printf("hello\\n");
        int v = out[i] + i;
        assert(v < limit);
    }
"""
RACE = """
    kernel void k(global int *out) {
        int me = get_global_id(0);
        out[me] = me;
        int other = out[me ^ 1];
        out[me + 8] = other;
    }
"""
ENDLESS = """
    kernel void k(global uint *out) {
        ulong x = out[0]++;
        while (x != 1)
            x = x * 5 + 2;
        out[1] = x;
    }
"""
SPIRV = """
    OpCapability Addresses
    OpCapability Kernel
    %info = OpExtInstImport "OpenCL.DebugInfo.100"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %file = OpString "k.cl"
    %k_name = OpString "k"
    %int_name = OpString "int"
    %more_name = OpString "more"
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %buffer = OpTypePointer CrossWorkgroup %int
    %own = OpTypePointer Function %int
    %signature = OpTypeFunction %void %buffer %buffer %int
    %four = OpConstant %int 4
    %bits = OpConstant %int 32
    %source = OpExtInst %void %info DebugSource %file
    %unit = OpExtInst %void %info DebugCompilationUnit 65536 5 %source OpenCL_C
    %signed = OpExtInst %void %info DebugTypeBasic %int_name %bits Signed
    %type = OpExtInst %void %info DebugTypeFunction None %void
    %scope = OpExtInst %void %info DebugFunction %k_name %type %source 1 0 %unit %k_name
        FlagIsDefinition 1 %k
    %variable = OpExtInst %void %info DebugLocalVariable %more_name %signed %source 2 0 %scope None
    %whole = OpExtInst %void %info DebugExpression
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %buffer
    %in = OpFunctionParameter %buffer
    %scale = OpFunctionParameter %int
    %entry = OpLabel
    %more = OpVariable %own Function
    %entered = OpExtInst %void %info DebugScope %scope
    OpLine %file 2 0
    %declared = OpExtInst %void %info DebugDeclare %variable %more %whole
    %sum = OpIAdd %int %scale %four
    OpStore %more %sum
    OpLine %file 3 0
    OpReturn
    OpFunctionEnd
"""
HOST = """
import sys, numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
data = open(sys.argv[1], "rb").read()
program = cl.Program(context, data if data[0] == 3 else "#define N 1\\n" + data.decode()).build()
out = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(64, np.int32))
for scale in 1, 2:
    program.k(queue, (64,), (32,), out, out, np.int32(scale))
queue.finish()
"""


class DebuggerTest(CommandTest):
    def session(self, commands, *words, status=0):
        """The answer to each command, and then the standard output."""
        done = self.heddle("--commands", "-", *words, input="\n".join(commands))
        self.assertEqual(done.returncode, status, done.stderr)
        answers = [part.partition("\n")[2].strip() for part in done.stderr.split("(heddle) ")[1:]]
        self.assertEqual(len(answers), len(commands), done.stderr)
        return [*answers, done.stdout]

    def converse(self, pairs, *words, status=0):
        """Each answer must match its pattern. Gives the standard output."""
        answers = self.session([command for command, _ in pairs], *words, status=status)
        for (command, pattern), answer in zip(pairs, answers):
            self.assertRegex(answer, re.compile(pattern, re.DOTALL), command)
        return answers[-1]

    def types(self):
        return self.write("k.cl", TYPES), *RANGE


class Expressions(DebuggerTest):
    def values(self, expected):
        commands = ["break 21 if get_global_id(0) == 35", "continue"]
        answers = self.session(commands + [f"print {text}" for text in expected], *self.types())
        self.assertEqual(answers[-1], self.heddle(*self.types()).stdout)
        return {text: answer.removeprefix(text + " = ")
                for text, answer in zip(expected, answers[2:])}

    def test_every_kind_of_variable_and_operator(self):
        expected = {
            "me": "3", "c": "GREEN", "c == GREEN": "1", "f": "(0.1, 3, -2)", "scale": "3",
            "t": "{x = 3, v = (1.5, 2, 3, 3), a = {1, 2, 3}, {c = -1, u = 255}}", "t.u": "255",
            "grid": "{{1, 2, 3}, {4, 5, 3}}", "grid[1][2]": "3", "table": "{10, 20, 30, 40}",
            "mine": "&tile[3]", "*mine": "40", "mine[-1]": "30", "mine - tile": "3",
            "in + 2": "&in[2]", "in[1]@3": "{1, 2, 3}", "(&t)->a[1]": "2", "t.v.zw * 2": "(6, 6)",
            "t.v.s0": "1.5", "t.v > 2": "(0, 0, -1, -1)", "t.v.hi": "(3, 3)", "-7 / 2": "-3",
            "-7 % 2": "-1", "-1 < 1u": "0", "1 << 4 | 1": "17", "1 + 2 * 3 - 4": "3",
            "1.0f / 3": "0.33333334", "1.0 / 4": "0.25", "(uchar)300": "44", "(int)-2.7f": "-2",
            "(unsigned int)-1": "4294967295", "me > 2 ? 'a' : 0": "97", "0 && 1 / 0": "0",
            "sizeof(thing)": "48", "sizeof(grid)": "24", "*(global char *)(in + 7)": "7",
            "get_group_id(0)": "1", "max(me, 7)": "7", "fabs(f.z)": "2", "~me": "-4",
            "*out@32": "{" + ", ".join(self.heddle(*self.types()).stdout.split()[2:34]) + "}",
            "out[32]@32": "{0 <repeats 32 times>}",
        }
        self.assertEqual(self.values(expected), expected)

    def test_odd_vectors(self):
        kernel = self.write("k.cl", """
            typedef char char64 __attribute__((ext_vector_type(64)));
            kernel void k(global char64 *wide) {
                float3 f = (float3)(1, 2, 3);
                uint2 u = (uint2)(1, 4294967295);
                wide[0][0] = f.x + u.x;
            }""")
        self.converse([("break k.cl:5", ""), ("c", ""), ("p f + f.zyx", r"= \(4, 4, 4\)"),
                       ("p abs(u)", r"= \(1, 4294967295\)"), ("p wide->hi", "no member")],
                      sys.executable,
                      self.write("host.py", HOST.replace("out, out, np.int32(scale)", "out")),
                      kernel)

    def test_a_struct_that_points_at_its_own_kind(self):
        kernel = self.write("k.cl", """
            typedef struct node node;
            struct node { const node *next; long value; };
            kernel void k(global int *out) {
                node row[2] = {{row, 10}, {row, 20}};
                out[0] = row[0].next->value;
            }""")
        self.converse([("break 5", ""), ("c", ""), ("p row[0].next[1].value", "= 20")],
                      kernel, "zero:1")

    def test_a_local_variable_hides_one_of_the_program(self):
        kernel = self.write("k.cl", """
            constant int n[2] = {7, 8};
            int f(int i) { return n[i]; }
            kernel void k(global int *out, int i) {
                local int n[2];
                n[i] = 5;
                out[0] = f(i) + n[out[0]];
            }""")
        self.converse([("break f", ""), ("c", ""), ("p n[0]", "= 7"), ("up", ""),
                       ("p n[0]", "= 5")], kernel, "zero:1", "0")

    def test_a_bad_expression_gets_a_message_and_changes_nothing(self):
        expected = {
            "in[40]": "outside buffer 'in'", "*(int *)0": "no memory at address 0x0",
            "grid[2]": "index 2 is outside int[2][3]", "out[0] = 1": "changes no value",
            "++me": "changes no value", "1 / 0": "division by zero", "nobody": "no variable",
            "doubled": "no variable", "t.z": "no member 'z'", "f.w": "no member 'w'",
            "(1": "expected )", "1 1": "expected an operator", "*me": "no pointer",
            "&me": "no address", "t + 1": "no number", "sin(1)": "cannot call",
            "(" * 2000: "at most 1000 bytes", "(no *)in": "no type", "1.5 % 2": "needs integers",
        }
        for text, answer in self.values(expected).items():
            self.assertTrue(answer.startswith("error: "), answer)
            self.assertIn(expected[text], answer)


class Commands(DebuggerTest):
    def test_steps_go_into_calls_over_them_and_out(self):
        self.converse([
            ("print me", "no work-item is running"), ("break k.cl:21 if me == 3", "at k.cl:21"),
            ("run", "Breakpoint 1: work-item 3 of work-group 0"), ("step", "in twice at k.cl:5"),
            ("backtrace", r"#0  twice\(n = 3\) at k.cl:5\n#1  k\(out = &out\[0\].* at k.cl:21"),
            ("print doubled", "has no value here"), ("up", "#1"), ("print i", "i = 0"),
            ("down", "#0"), ("next", "k.cl:6"), ("info locals", "^doubled = 6"),
            ("finish", "in k at k.cl:21"), ("delete 1", "^$"), ("next", "k.cl:24"),
            ("print sum", "= 6"), ("next", "k.cl:19"), ("next", "k.cl:20"), ("next", "k.cl:21"),
            ("next", "k.cl:24"), ("list", r"^19 \|.*28 \| }$"), ("stpe", "no command 'stpe'"),
            ("break 25", "at k.cl:26"), ("break twice", "at k.cl:5"), ("break x.", "expected"),
            ("info breakpoints", "^2  break 25\n3  break twice$"), ("delete 9", "no breakpoint"),
        ], *self.types())

    def test_lanes_the_table_and_the_gateway(self):
        self.converse([
            ("break 17", ""), ("continue", ""), ("info barriers", "no barrier yet"),
            ("break 21 if me < 9", ""), ("delete 1", ""), ("continue", "work-item 1 "),
            ("lanes me", r"^me = 0, 1 \.\.\. 15 in work-items 0-15\nme = <returned> in .*16-31$"),
            ("lanes c", "^c = RED in work-items 0-14 by 2\nc = GREEN in work-items 1-15 by 2\n"),
            ("info divergence", "0-14 by 2 at k.cl:23, ready\n"
                                r"\* sub-group 0: work-items 1-15 by 2 at k.cl:21, running"),
            ("focus 4", "global ID 4, in k at k.cl:23"), ("next", "work-item 4 .* k.cl:24"),
            ("focus 40", "work-group 1 is not running"), ("focus 64", "no such global ID"),
        ], "--sub-group-size", "16", *self.types())

    def test_a_loop_on_one_line_stops_in_each_iteration(self):
        self.converse([("break 27 if get_global_id(0) == 0", ""), ("c", ""), ("p f.x", "0.1$"),
                       ("c", ""), ("c", ""), ("p f.x", "1.1$"), ("p j", "2$")], *self.types())

    def test_a_loop_that_ends_on_its_first_line_stops_in_each_iteration(self):
        kernel = self.write("k.cl", """
            kernel void k(global int *out, int r) {
                do r++;
                while (r < 2);
                while (r < 4) r = add_sat(r,
                                          out[0] + 1);
            }""")
        self.converse([("break 2", ""), ("break 4", ""),
                       *[pair for r in range(5) for pair in (("c", ""), ("p r", f"^r = {r}"))]],
                      kernel, "zero:1", "0")

    def test_going_back_undoes_writes_and_the_results_stay_right(self):
        output = self.converse([
            ("break 21 if get_global_id(0) == 35", ""), ("continue", ""), ("delete", ""),
            ("watch sum", "Watch 2"), ("watch out[35]", "Watch 3"),
            ("continue", "sum changed from 0 to 6"), ("continue", "from 6 to 14"),
            ("continue", "from 14 to 24"), ("continue", r"out\[35\] changed from 0 to 88"),
            ("reverse-continue", "from 14 to 24"), ("print out[35]", "= 0$"),
            ("reverse-step", "in twice at k.cl:6"), ("print n", "= 5"), ("delete", ""),
            ("reverse-continue", "where it began: work-item 0 of work-group 0.* k.cl:10"),
            ("print out[1]", "= 0$"),
        ], *self.types())
        self.assertEqual(output, self.heddle(*self.types()).stdout)

    def test_going_back_from_the_end_prints_nothing_twice(self):
        kernel = self.write("k.cl", """
            kernel void k(int a) {
                printf("hello\\n"); }""")
        output = self.converse([("break 2", ""), ("c", ""), ("next", "launch has ended"),
                                ("rs", "k.cl:2"), ("delete", "")], kernel, "1")
        self.assertEqual(output, "hello\n")
        self.write(kernel, """
            kernel void k(int a) {
                if (get_local_id(0)) barrier(0); else printf("0\\n"), sub_group_barrier(0);
            }
            kernel void swapped(int a) {
                if (!get_local_id(0)) barrier(0); else printf("0\\n"), sub_group_barrier(0);
            }""")
        for name in "k", "swapped":
            output = self.converse([(f"break {name}", ""), ("c", ""), ("delete", ""),
                                    ("c", "deadlock"), ("rs", ""), ("c", "deadlock")],
                                   "--build-options=-cl-std=CL3.0", "--global=2", "--kernel", name,
                                   kernel, "1", status=1)
            self.assertEqual(output, "0\n")

    def test_a_file_of_commands_as_people_save_it(self):
        (self.folder / "more").write_bytes(b"\xef\xbb\xbf# a note\r\n\r\ncontinue\r\nprint n")
        done = self.heddle("--commands", self.write("first", "break twice\nsource more\n"),
                           *self.types())
        self.assertIn("\nn = 1\n", done.stderr)
        self.assertIn("cannot read the commands", self.heddle("--commands", "none", "true").stderr)


class Reports(DebuggerTest):
    def test_a_trap_at_full_speed_is_run_again_and_prints_once(self):
        output = self.converse([
            ("continue", "trap in kernel.*at the report: trap: work-item 3 of work-group 2"),
            ("print out[i]", "= 5$"), *[("reverse-step", f"k.cl:{line}") for line in (7, 6, 5, 4)],
            ("print out[i]", "= 0$"), ("continue", "^Stopped at the report"),
        ], "--threads", "1", self.write("k.cl", TRAP), "--global", "64", "--local", "16",
            "zero:64", "40", status=1)
        self.assertEqual(output, "hello\n")

    def test_a_race_and_an_overrun_stop_with_the_guilty_work_item(self):
        self.converse([("continue", "data race.*Stopped at the report: data race.* k.cl:4"),
                       ("continue", "out of bounds: work-item 7 .* k.cl:5"), ("p other", "= 6\n")],
                      "--check", self.write("k.cl", RACE), "--global", "8", "zero:15", status=1)

    def test_going_back_counts_no_fault_twice(self):
        words = "--check", self.write("k.cl", RACE), "--global", "8", "zero:15"
        answers = self.session(["continue", "continue", "rs", "continue"], *words, status=1)
        self.assertEqual(answers[-2].splitlines()[-1], self.heddle(*words).stderr.splitlines()[-1])

    def test_going_back_makes_bytes_unwritten_again(self):
        kernel = self.write("k.cl", """
            kernel void k(global int *out, global int *in, int scale) {
                int old = out[get_global_id(0)];
                out[get_global_id(0)] = 1;
                if (old && get_global_id(0) == 0 && scale == 1)
                    out[0] = 2;
            }""")
        host = HOST.replace("COPY_HOST_PTR, hostbuf=np.zeros(64, np.int32)", "READ_WRITE, 256")
        self.converse([("break k.cl:4", ""), ("continue", ""), ("delete", ""), ("rs", ""),
                       ("continue", "report: uninitialized: work-item 0 of work-group 0")],
                      "--check", sys.executable, self.write("host.py", host), kernel, status=1)

    def test_the_schedule_of_a_report_is_replayed(self):
        words = self.write("k.cl", """
            kernel void k(global atomic_int *count) {
                int seen = atomic_load(count);
                atomic_store(count, seen + 1);
                if (atomic_load(count) != seen + 1)
                    __builtin_trap();
            }"""), "--build-options=-cl-std=CL3.0", "--global", "2", "--local", "1", "zero:1"
        report = self.heddle("--explore", *words).stderr
        schedule, group = (re.search(pattern, report)[1] for pattern in
                           (r"--replay (\S+)", r"reached by work-item 0 of work-group (\d)"))
        self.converse([("continue", f"report: trap: work-item 0 of work-group {group}"),
                       ("print *(global int *)count != seen + 1", "= 1$"), ("rs", ""),
                       ("rs", "k.cl:4"), ("continue", "report: trap")],
                      "--replay", schedule, *words, status=1)

    def test_checked_reports_show_the_values_on_their_lines(self):
        spin = self.write("spin.cl", """
            kernel void k(volatile global int *flag, int wanted) {
                int turn = wanted + 1;
                while (*flag != turn);
            }""")
        for words, values in [((self.write("trap.cl", TRAP), "zero:64", "9"), "v = 9, limit = 9"),
                              ((self.write("k.cl", RACE), "zero:15"), "me = 7, other = 6"),
                              ((spin, "zero:1", "6"), "turn = 7")]:
            done = self.heddle("--check=bounds", "--global", "8", *words)
            self.assertIn(f"       | with {values}\n", done.stderr)
        done = self.heddle("--check=bounds", "--log-format=json", "--global=8", "k.cl", "zero:15")
        self.assertEqual(json.loads(done.stderr.splitlines()[0])["notes"][0]["values"],
                         "me = 7, other = 6")
        self.assertEqual(done.stdout, "out = 0 1 2 3 4 5 6 7 1 0 3 2 5 4 7\n")

    def test_a_known_report_between_two_new_ones_takes_no_values_away(self):
        kernel = self.write("k.cl", """
            kernel void k(global int *out, int scale) {
                if (scale == 2) out[100 + scale] = 1;
                out[200 + scale] = 1;
                if (scale == 2) out[300 + scale] = 1;
            }""")
        done = self.heddle("--check=bounds", sys.executable,
                           self.write("host.py", HOST.replace("out, out,", "out,")), kernel)
        self.assertEqual(re.findall(r"with scale = (\d)", done.stderr), ["1", "2", "2"])


class Programs(DebuggerTest):
    def test_a_file_that_the_host_reads_is_known_by_its_text_in_every_process(self):
        host = f"'{sys.executable}' {self.write('host.py', HOST)} {self.write('k.cl', TYPES)}"
        self.converse([("break k.cl:18 if get_global_id(0) == 0 && scale == 2", "<source>:19"),
                       ("continue", "int sum = 0"), ("continue", "int sum = 0"), ("c", "^$")],
                      "sh", "-c", f"{host}; {host}")

    def test_breakpoints_have_the_same_numbers_in_every_process(self):
        host = f"'{sys.executable}' {self.write('host.py', HOST)} {self.write('k.cl', TYPES)}"
        first = " if get_global_id(0) == 0 && scale == 2"
        self.converse([("step", ""), ("watch out[0]", "Watch 1"), ("delete 1", ""),
                       ("break k.cl:17" + first, "Breakpoint 2"), ("break k.cl:18" + first, ""),
                       ("delete 2", ""), ("continue", "Breakpoint 3"), ("continue", "Breakpoint 3"),
                       ("info breakpoints", "^3  break k.cl:18[^\n]*$")],
                      "sh", "-c", f"{host}; {host}")

    def test_quit_ends_a_process_that_the_program_has_started(self):
        host = self.write("host.py", HOST + "print('ran on')")
        output = self.converse([("quit", "^$")], "sh", "-c",
                               f"'{sys.executable}' {host} {self.write('k.cl', TYPES)}; :")
        self.assertEqual(output, "")

    def test_spirv_with_debug_information(self):
        assembler = LAUNCHER.resolve().parent / "spirv-as"
        if not assembler.exists():
            self.skipTest("there are no SPIR-V tools")
        self.write("k.cl", "void k(int scale) {\n    int more = scale + 4;\n}\n")
        self.command(assembler, "--target-env", "spv1.4", self.write("k.s", SPIRV), "-o", "k.spv",
                     check=True)
        self.converse([("break k.cl:3", "at k.cl:3"), ("continue", "in k at"),
                       ("info locals", "^more = 5$"), ("reverse-step", "scale \\+ 4")],
                      sys.executable, self.write("host.py", HOST), "k.spv")


class Print(DebuggerTest):
    def test_visits_are_folded_over_the_work_group(self):
        done = self.heddle("--print", "k.cl:21: i, sum", "--print", "k.cl:2: x", "--print",
                           "26: min(sum, 0) if get_global_id(0) == 62", "--sub-group-size", "8",
                           *self.types())
        self.assertEqual(done.stdout, self.heddle(*self.types()).stdout)
        self.assertEqual(done.stderr.splitlines()[3:], [
            "k.cl:21: work-group 0, visit 2", "  i = 1 in work-items 1-31 by 2",
            "  sum = 2, 6 ... 62 in work-items 1-31 by 2",
            "k.cl:21: work-group 0, visit 3", "  i = 2 in work-items 1-31 by 2",
            "  sum = 6, 14 ... 126 in work-items 1-31 by 2",
            "k.cl:26: work-group 1, visit 1", "  min(sum, 0) = -3 in work-item 30",
            "heddle: --print 'k.cl:2: x': no kernel that ran has code on that line"])

    def test_a_malformed_one_is_refused(self):
        for text in "k.cl:3", "k.cl: x", "k.cl:3: x +", "3: x if":
            self.assertEqual(self.heddle("--print", text, "true").returncode, 2, text)


class Terminal(DebuggerTest):
    def expect(self, wanted):
        while wanted not in self.seen:
            self.assertTrue(select.select([self.terminal], [], [], SECONDS)[0], self.seen)
            self.seen += os.read(self.terminal, 4096).decode()
        self.seen = self.seen.partition(wanted)[2]

    def type(self, keys, answer):
        self.expect("(heddle) ")
        os.write(self.terminal, keys.encode())
        self.expect(answer)

    def test_history_completion_and_an_interrupt_with_the_streams_redirected(self):
        self.write("k.cl", ENDLESS)
        child, self.terminal = pty.fork()
        if not child:
            os.chdir(self.folder)
            os.execvpe("sh", ["sh", "-c", 'exec "$0" --debug k.cl zero:2 3<&0 </dev/null >out 2>&1',
                              str(LAUNCHER)], os.environ | {"TERM": "xterm"})
        self.addCleanup(os.close, self.terminal)
        self.seen = ""
        self.type("cont\t\n", "inue")
        select.select([], [], [], 1)  # for the launch to begin
        os.write(self.terminal, b"\x03")
        self.expect("Interrupted: work-item 0")
        self.type("print ou\t[0]\n", "[0] = 1")
        self.type("\x1b[A + 1\n", "[0] + 1 = 2")
        self.type("quit\n", "\n")
        self.assertEqual(os.waitpid(child, 0)[1], 0)


class Editor(DebuggerTest):
    def setUp(self):
        super().setUp()
        self.adapter = self.enterContext(subprocess.Popen(
            [LAUNCHER, "--debug=dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(self.adapter.kill)
        self.events = []

    def receive(self):
        size = int(self.adapter.stdout.readline().split()[1])
        return json.loads(self.adapter.stdout.read(size + 2))

    def send(self, command, **arguments):
        text = json.dumps({"seq": 7, "type": "request", "command": command, "arguments": arguments})
        self.adapter.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}".encode())
        self.adapter.stdin.flush()

    def ask(self, command, **arguments):
        self.send(command, **arguments)
        return self.answer()

    def answer(self):
        while (message := self.receive())["type"] == "event":
            self.events.append(message)
        return message["body"] if message["success"] else message["message"]

    def event(self, name):
        while not (found := [event for event in self.events if event["event"] == name]):
            self.events.append(self.receive())
        self.events.remove(found[0])
        return found[0]["body"]

    def variables(self, holder):
        listed = self.ask("variables", variablesReference=holder["variablesReference"])
        return {variable["name"]: variable for variable in listed["variables"]}

    def test_a_session(self):
        path = str(self.folder / self.write("k.cl", TYPES))
        self.assertTrue(self.ask("initialize")["supportsStepBack"])
        self.ask("launch", program="k.cl", args=RANGE, cwd=str(self.folder))
        self.event("initialized")
        self.ask("setBreakpoints", source={"path": path},
                 breakpoints=[{"line": 21, "condition": "me == 3"}])
        self.ask("configurationDone")
        thread = self.event("stopped")["threadId"]
        self.assertEqual(self.ask("threads")["threads"],
                         [{"id": 1, "name": "work-items 0-30 by 2, ready"},
                          {"id": thread, "name": "work-items 1-31 by 2, running"}])
        self.ask("stepIn", threadId=thread)
        frames = self.ask("stackTrace", threadId=self.event("stopped")["threadId"])["stackFrames"]
        self.assertEqual([(f["name"], f["line"], f["source"]["path"]) for f in frames],
                         [("twice", 5, path), ("k", 21, path)])
        own, across = map(self.variables, self.ask("scopes", frameId=frames[1]["id"])["scopes"])
        self.assertEqual(self.variables(own["t"])["v"]["value"], "(1.5, 2, 3, 3)")
        self.assertEqual(across["me"]["value"], "0, 1 ... 31 in work-items 0-31")
        self.assertEqual(self.ask("evaluate", expression="c", frameId=frames[1]["id"],
                                  context="repl")["result"], "GREEN")
        self.assertIn("no variable", self.ask("evaluate", expression="c", frameId=frames[0]["id"]))
        self.assertIn("not supported", self.ask("goto"))
        self.ask("setBreakpoints", source={"path": path}, breakpoints=[])
        self.ask("continue", threadId=thread)
        self.assertEqual(self.event("exited"), {"exitCode": 0})
        self.assertRegex(self.event("output")["output"], "^out = 31 ")
        self.ask("disconnect")
        self.assertEqual(self.adapter.wait(SECONDS), 0)

    def launch(self):
        path = str(self.folder / self.write("k.cl", TYPES))
        self.ask("launch", program="k.cl", args=RANGE, cwd=str(self.folder))
        self.event("initialized")
        return path

    def test_a_request_to_a_process_that_dies_is_answered(self):
        self.launch()
        child = int(Path("/proc/{0}/task/{0}/children".format(self.adapter.pid)).read_text())
        os.kill(child, signal.SIGSTOP)
        while any("(stopped)" not in status.read_text()
                  for status in Path(f"/proc/{child}/task").glob("*/status")):
            select.select([], [], [], 0.01)
        self.send("threads")
        self.ask("setExceptionBreakpoints")
        os.kill(child, signal.SIGKILL)
        self.assertEqual(self.answer(), "the process has ended")

    def test_a_bad_condition_spoils_only_its_own_breakpoint(self):
        bad, good = self.ask("setBreakpoints", source={"path": self.launch()}, breakpoints=[
            {"line": 18, "condition": "me = 3"}, {"line": 21}])["breakpoints"]
        self.assertEqual((bad["verified"], good["verified"]), (False, True))
        self.assertIn("== compares", bad["message"])
        self.ask("configurationDone")
        self.assertIn("k.cl:21", self.event("stopped")["text"])

    def test_a_bad_option_fails_the_launch(self):
        self.assertIn("--check is 'x'", self.ask("launch", program="true", options=["--check=x"]))

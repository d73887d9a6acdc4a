"""A long checked launch is first screened in vector code. That must change no report or result.

`--engine interpreter` has no screen, and is the reference.
"""

import json
import re

from conformance.harness.commands import CommandTest

HEAD = """kernel void k(global int *out, global int *in, int spin) {
    local int tile[64];
    int me = get_local_id(0), id = get_global_id(0), last = id == 4095, own[4];
    for (int i = 0; i < spin; i++)
        for (int j = 0; j < spin; j++)
out[id] += (i ^ j) * (i + 3) - (j << 2);
"""
LOCAL = "barrier(CLK_LOCAL_MEM_FENCE);"
CLEAN = [
    f"tile[me] = in[id]; {LOCAL} out[id] += tile[63 - me];",
    f"if (!me) tile[0] = 0; {LOCAL} atomic_add(tile, me); {LOCAL} out[id] += tile[0];",
    "for (int i = 0; i < spin; i++) own[i] = in[id] + i; out[id] += own[me % spin];",
    "global int *p = me % 2 ? out : in; p[id] += 1;",
    "atomic_add(in, 1);",
    "in[0] = 5;",
]
FAULTY = [
    "out[id + last] += 1;",
    "out[id] += in[id - last * 4096];",
    "out[id] += in[(uint)id + last * 0x40000000];",
    "out[id] += *(global int *)((global char *)in + last);",
    "local int rows[2][32]; rows[me / 32 - last][me % 32 + last * 32] = 1;",
    "own[0] = own[1] = 1; out[id] += own[in[1] + last];",
    f"if (!last) tile[me] = 1; {LOCAL} out[id] += tile[63 - me];",
    "tile[me] = id; out[id] += tile[me - last];",
    "tile[me] = id; barrier(CLK_GLOBAL_MEM_FENCE); out[id] += tile[63 - me];",
    f"in[id] = 1; {LOCAL} out[id] += in[id - last];",
    "in[id] = id; barrier(CLK_GLOBAL_MEM_FENCE); out[id] += in[last ? 0 : id];",
    "if (!id || last) in[7] = id;",
    "atomic_add(in, 1); if (last) out[id] += in[0];",
    f"if (id >= 4064) return; {LOCAL} {LOCAL}",
    "local int4 t[64]; *(local int3 *)&t[me] = (int3)(1, 2, 3); out[id] += t[me].w;",
    "local int4 t[64]; *(local int3 *)&t[me] = (int3)(id, 2, me); out[id] += t[me].w;",
    "int x; if (!last) x = in[id]; out[id] += x;",
    "int2 v; v.x = in[id]; if (!last) v.y = in[1]; out[id] += v.x + v.y;",
]


class Screen(CommandTest):
    def launch(self, body, *flags):
        self.write("k.cl", HEAD + body + "\n}\n")
        run = self.heddle(*flags, "--log-format=json", "k.cl", "--global=4096", "--local=64",
                          "count:4096", "count:4096", "2")
        reports = [json.loads(line) for line in run.stderr.splitlines() if line.startswith("{")]
        guards = re.search(r"^ +guard", run.stderr, re.MULTILINE)
        return bool(guards), ([report | {"process": 0} for report in reports], run.stdout)

    def compare(self, body, check):
        has_guards, outcome = self.launch(body, check, "--dump=ir")
        self.assertEqual(outcome, self.launch(body, check, "--engine=interpreter")[1])
        return has_guards, outcome[0]

    def test_clean_launches_have_guards_and_the_same_results(self):
        for body in CLEAN:
            with self.subTest(body):
                self.assertEqual(self.compare(body, "--check"), (True, []))

    def test_each_fault_gets_through_to_the_checkers(self):
        for body in FAULTY:
            with self.subTest(body):
                self.assertTrue(self.compare(body, "--check")[1])

    def test_bounds_alone(self):
        for body in FAULTY[:5]:
            with self.subTest(body):
                has_guards, reports = self.compare(body, "--check=bounds")
                self.assertTrue(has_guards and reports)

    def test_what_a_screened_launch_writes_counts_as_written(self):
        run = self.python('''
            import numpy as np, pyopencl as cl
            context = cl.Context(cl.get_platforms()[0].get_devices())
            queue = cl.CommandQueue(context)
            program = cl.Program(context, """
                kernel void fill(global int *p) { p[get_global_id(0)] = 1; }
                kernel void whole(global int *p) { p[get_global_id(0)] += 1; }
                kernel void past(global int *p) { p[get_global_id(0) + 1] += 1; }""").build()
            buffer = cl.Buffer(context, 0, 4 << 23 | 4)
            for kernel in program.fill, program.whole:
                kernel(queue, (1 << 23,), None, buffer)
            program.past(queue, (1 << 23,), None, buffer).wait()''', "--check")
        self.assertEqual(re.findall(r"^heddle: (.*) in kernel (\w+)", run.stderr, re.MULTILINE),
                         [("uninitialized", "past")])

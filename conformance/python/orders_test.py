"""The instructions that each memory order becomes. No run shows a missing one: an emulator keeps
the order of its host, and a processor seldom uses its freedom."""

import itertools
import re
import unittest

from conformance.harness.host import instruction_sets, is_arm64
from conformance.harness.server import Job, Server

# In the first every lane has one address; then they are consecutive, and then anywhere.
PLACES = "0", "get_global_id(0)", "in[get_global_id(0)]"
TYPES = "int", "long"
ARM_LOAD = r"\bldar"
ARM_UPDATE = r"\b(ld[a-z]+|swp|cas)al|ldaxr.* stlxr"
FREE = r"^(?!.*\b(lock|mfence))"  # x86-64 keeps such an order by itself
SERVERS = [Server(f"--dump=asm --cache=off --instruction-set={name}")
           for name in instruction_sets()[:2]]


def tearDownModule():
    for server in SERVERS:
        server.stop()


class Orders(unittest.TestCase):
    def assert_becomes(self, statements, arm64, x86_64, types=TYPES, places=PLACES):
        for server, statement, place, kind in itertools.product(SERVERS, statements, places, types):
            with self.subTest(statement=statement, place=place, type=kind, flags=server.command):
                self.assertRegex(self.mnemonics(server, statement, place, kind),
                                 arm64 if is_arm64() else x86_64)

    def mnemonics(self, server, statement, place, kind):
        source = f"""
            kernel void test(global {kind} *data, global const int *in) {{
                global atomic_{kind} *p = (global atomic_{kind} *)data + {place};
                volatile global {kind} *v = data + {place};
                {kind} x = data[32 + get_global_id(0)];
                {statement};
                data[32 + get_global_id(0)] = x;
            }}"""
        outcome = server.run(Job(source, "-cl-std=CL3.0", (32,), (32,), (), bytes(512), bytes(512)))
        self.assertEqual((outcome.error, outcome.death), (0, ""), outcome.messages)
        found = re.findall(r"(?m)^\t([a-z]+(?:\tish\w*)?)", outcome.messages)
        self.assertGreater(len(found), 5)
        return " ".join(found).replace("\t", "_")

    def test_loads_acquire(self):
        self.assert_becomes([f"x = atomic_load_explicit(p, memory_order_{order})"
                             for order in ("relaxed", "acquire", "seq_cst")], ARM_LOAD, FREE)

    def test_stores_release(self):
        self.assert_becomes([f"atomic_store_explicit(p, x, memory_order_{order})"
                             for order in ("relaxed", "release", "seq_cst")],
                            ARM_UPDATE, "xchg", ["int"])

    def test_updates_acquire_and_release(self):
        self.assert_becomes([f"x = atomic_fetch_add_explicit(p, x, memory_order_{order})"
                             for order in ("relaxed", "acquire", "release", "acq_rel", "seq_cst")],
                            ARM_UPDATE, "lock", ["int"], PLACES[::2])
        self.assert_becomes(["x = atom_max(v, x)"], ARM_UPDATE, "lock", ["long"])

    def test_a_swap_that_fails_acquires_too(self):
        self.assert_becomes(["atomic_compare_exchange_strong(p, &x, 7)"],
                            rf"(?=.*{ARM_LOAD})(?=.*({ARM_UPDATE}))", "lock", ["int"])

    def test_a_sequentially_consistent_fence_reaches_the_processor(self):
        fence = "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, " \
                "memory_scope_device)"
        self.assert_becomes([f"data[0] = x; {fence}; x = data[1]"], r"dmb_ish\b", "lock|mfence",
                            ["int"], PLACES[:1])

    def test_weaker_fences_reach_a_processor_that_needs_them(self):
        fences = [f"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_{order}, "
                  "memory_scope_device)" for order in ("acquire", "release", "acq_rel")]
        fences += [f"{kind}mem_fence(CLK_GLOBAL_MEM_FENCE)" for kind in ("", "read_", "write_")]
        self.assert_becomes([f"data[0] = x; {fence}; x = data[1]" for fence in fences], "dmb_ish",
                            FREE, ["int"], PLACES[:1])

    def test_no_load_passes_an_atomic_of_opencl_1(self):
        self.assert_becomes(["x = atomic_xchg(v, x)"], r"swpal|stlxr.* dmb_ish\b", "xchg", ["int"])

    def test_volatile_accesses_keep_their_order(self):
        self.assert_becomes(["x = *v"], "dmb_ish", FREE, ["int"])
        self.assert_becomes(["*v = x"], r"dmb_ish\b", FREE, ["int"])

"""The instructions that each memory order becomes. No run shows a missing one: an emulator keeps
the order of its host, and a processor seldom uses its freedom."""

import itertools
import re

from conformance.harness.commands import CommandTest
from conformance.harness.host import instruction_sets, is_arm64

# In the first every lane has one address; then they are consecutive, and then anywhere.
PLACES = "0", "get_global_id(0)", "index[get_global_id(0)]"
TYPES = "int", "long"
ARM_LOAD = r"ldar"
ARM_UPDATE = r"(ld[a-z]+|swp|cas)al|ldaxr.* stlxr"


class Orders(CommandTest):
    def assert_becomes(self, statements, arm64, x86_64, types=TYPES, places=PLACES):
        """Each statement makes a kernel for each place, type and instruction set."""
        cases = list(itertools.product(statements, places, types))
        for flags in [f"--instruction-set={name}" for name in instruction_sets()[:2]]:
            for statement, place, kind in cases:
                with self.subTest(statement=statement, place=place, type=kind, flags=flags):
                    self.assertRegex(self.mnemonics(statement, place, kind, flags),
                                     rf"\b({arm64 if is_arm64() else x86_64})")

    def mnemonics(self, statement, place, kind, flags):
        self.write("k.cl", f"""
            kernel void k(global {kind} *data, global int *index, global {kind} *out) {{
                global atomic_{kind} *p = (global atomic_{kind} *)data + {place};
                volatile global {kind} *v = data + {place};
                {kind} x = out[get_global_id(0)];
                {statement};
                out[get_global_id(0)] = x;
            }}""")
        run = self.heddle("--dump=asm", "--cache=off", flags, "k.cl", "--global=32", "--local=32",
                          "--quiet", "--build-options=-cl-std=CL3.0", "zero:32", "count:32",
                          "zero:32")
        self.assertEqual(run.returncode, 0, run.stderr)
        return " ".join(re.findall(r"(?m)^\t([a-z]+(?:\tish\w*)?)", run.stderr)).replace("\t", "_")

    def test_loads_acquire(self):
        self.assert_becomes([f"x = atomic_load_explicit(p, memory_order_{order})"
                             for order in ("relaxed", "acquire", "seq_cst")], ARM_LOAD, "v?mov")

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
                            "v?mov", ["int"], PLACES[:1])

    def test_no_load_passes_an_atomic_of_opencl_1(self):
        self.assert_becomes(["x = atomic_xchg(v, x)"], r"swpal|stlxr.* dmb_ish\b", "xchg", ["int"])

    def test_volatile_accesses_keep_their_order(self):
        self.assert_becomes(["x = *v"], "dmb_ish", "v?mov", ["int"])
        self.assert_becomes(["*v = x"], r"dmb_ish\b", "v?mov", ["int"])

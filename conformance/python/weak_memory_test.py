"""Weak memory against the axioms of RC11, and under the random scheduler."""

import re

from conformance.harness.commands import CommandTest
from conformance.random import litmus

STORE_BUFFERING = """
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
kernel = cl.Program(context, '''kernel void k(global atomic_int *p, int spacing) {
    int me = get_global_id(0) / spacing;
    if (get_global_id(0) % spacing) return;
    atomic_store_explicit(p + me, 1, memory_order_release);
    ((global int *)p)[2 + me] = atomic_load_explicit(p + 1 - me, memory_order_acquire);
}''').build("-cl-std=CL3.0").k
for spacing, local in (1, 2), (64, 128), (1, 1):
    for _ in range(200):
        words = np.zeros(4, np.int32)
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=words)
        kernel(queue, (2 * spacing,), (local,), buffer, np.int32(spacing))
        cl.enqueue_copy(queue, words, buffer)
        print(f"{words[2]}{words[3]}", end=" ")
    print()
"""


class WeakMemory(CommandTest):
    def test_a_complete_search_shows_just_what_the_axioms_allow(self):
        for seed in *range(40), 162, 191, 206, 208, 345:
            events = litmus.random_events(seed)
            allowed = litmus.outcomes(events)
            self.write("k.cl", litmus.kernel("k", events, list(allowed)))
            items = events[-1].thread + 1
            run = self.heddle("--explore=100000", "k.cl", f"--global={items}",
                              f"--local={items if seed % 2 else 1}",
                              "--build-options=-cl-std=CL3.0", "zero:4", "zero:16")
            seen = {int(line) for line in re.findall(r"^k:(\d+): reached", run.stderr, re.M)}
            self.assertEqual(seen, {1 + i for i, ok in enumerate(allowed.values()) if ok}, seed)
            self.assertIn("the search was complete", run.stderr)

    def test_launches_differ_among_lanes_sub_groups_and_work_groups(self):
        for flag, outcomes in (("--scheduler=random", {"01", "10", "11"}),
                               ("--memory-model=weak", {"00", "01", "10", "11"})):
            first, again, other = (self.python(STORE_BUFFERING, flag, f"--seed={seed}").stdout
                                   for seed in (1, 1, 2))
            self.assertEqual([set(line.split()) for line in first.splitlines()], [outcomes] * 3)
            self.assertEqual(first, again)
            self.assertNotEqual(first, other)

"""A spin that cannot be proved endless gets one notice, and the launch goes on waiting."""

from concurrent.futures import ThreadPoolExecutor

from conformance.harness.commands import CommandTest

HOST = """
    import sys, time
    import numpy as np
    import pyopencl as cl
    from conformance.harness.arrays import build, queue
    cells = np.zeros(64, np.int32)
    buffer = cl.Buffer(queue().context, cl.mem_flags.USE_HOST_PTR, hostbuf=cells)
    program = build('''kernel void k(global int *cells) {
        int tries = 0;
        while (!atomic_or(cells, 0)) BODY;
        cells[1] = tries; }''')
    done = program.k(queue(), (64,), (32,), buffer)
    queue().flush()
    time.sleep(14)
    cells[0] = 1
    done.wait()"""


class LongWait(CommandTest):
    def test_notice(self):
        bodies = {"{}": 1, "tries++": 1, "atomic_inc(cells + 2)": 1,
                  "cells[2 + tries++ % 32] = 1": 0}
        with ThreadPoolExecutor(len(bodies)) as pool:
            runs = pool.map(lambda body: self.python(HOST.replace("BODY", body), "--threads=1"),
                            bodies)
        for (body, notices), run in zip(bodies.items(), runs):
            self.assertEqual(run.returncode, 0, run.stderr)
            self.assertEqual(run.stderr.count("heddle: "), notices, body)
            if notices:
                self.assertIn("heddle: long wait in kernel k", run.stderr)
                self.assertRegex(run.stderr, r"<source>:4: work-items? .* spins? on buffer cells")

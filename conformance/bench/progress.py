"""A function for each kernel in kernels/bench/progress. Other platforms cannot run most of them."""

import numpy as np

from conformance.bench.launch import Launch


def one_lock(small: bool) -> Launch:
    n = 512 if small else 65536
    return Launch([np.zeros(2, np.int32)], (n,), (64,), lambda out: list(out) == [0, n])


def grid_barrier(small: bool) -> Launch:
    groups = 32 if small else 4096
    ids = np.arange(groups * 64, dtype=np.int32)
    want = np.concatenate([ids, ids[::-1], [groups]], dtype=np.int32)
    arguments = [np.zeros_like(want)]
    return Launch(arguments, ids.shape, (64,), lambda out: (out == want).all(), fresh_output=True)

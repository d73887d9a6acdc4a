"""Further kernels of the kinds in `losses`, written before the cures were tuned."""

import numpy as np

from conformance.bench.launch import Launch, close, floats, integers

i32 = np.int32


def scale_rows(small: bool) -> Launch:
    rows, columns = (48, 64) if small else (1536, 768)
    matrix, factors = floats(rows, columns), floats(rows, seed=1)
    arguments = [np.zeros_like(matrix), matrix, factors, i32(columns)]
    want = matrix * factors[:, None] + 1
    return Launch(arguments, (rows, columns), None, lambda out: close(out, want))


def moments(small: bool) -> Launch:
    n, tiles = (256, 2) if small else (4096, 4)
    xs = floats(n)
    d = np.abs(xs[None, :128 * tiles].astype(float) - xs[:, None])
    want = np.array([(d**power).sum(1) for power in (1, 2, 3)])
    arguments = [np.zeros((3, n), np.float32), xs, i32(tiles)]
    return Launch(arguments, (n,), (128,), lambda sums: close(sums, want, 1e-3))


def potential(small: bool) -> Launch:
    n, count = (128, 32) if small else (8192, 512)
    charges = floats(count, 4)
    x, y, z, w = charges.T.astype(float)
    squares = (x - np.arange(n)[:, None] / 4096) ** 2 + y * y + 0.1
    want = (w / np.sqrt(squares) + z / squares).sum(1)
    arguments = [np.zeros(n, np.float32), charges, i32(count)]
    return Launch(arguments, (n,), (64,), lambda out: close(out, want, 2e-3))


def half_filter(small: bool) -> Launch:
    n = 1 << (7 if small else 17)
    signal, taps = floats(n + 31).astype(np.float16), (floats(32, seed=1) / 16).astype(np.float16)
    want = np.correlate(signal.astype(float), taps.astype(float))
    arguments = [np.zeros(n, np.float16), signal, taps, i32(32)]
    return Launch(arguments, (n,), (64,), lambda out: close(out, want, 4e-3))


def queens(small: bool) -> Launch:
    n, ways, copies = (8, 92, 1) if small else (10, 724, 16)
    arguments = [np.zeros(n * n * copies, i32), i32(n)]
    return Launch(arguments, (n * n * copies,), (64,), lambda out: out.sum() == ways * copies)


def run_lengths(small: bool) -> Launch:
    n = 1 << (9 if small else 16)
    ends = np.append(integers(12, 8 * n - 1) == 0, True)
    values = np.where(np.roll(ends, 1), -3, 1).cumsum().astype(i32)
    starts, places = np.sort(integers(8 * n, n, seed=1)), np.flatnonzero(ends)
    want = places[np.searchsorted(places, starts)] - starts
    arguments = [np.zeros_like(starts), starts, values, i32(8 * n - 1)]
    return Launch(arguments, (n,), (128,), lambda lengths: (lengths == want).all())

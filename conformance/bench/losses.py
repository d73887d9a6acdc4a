"""Kernels of the kinds on which real programs lose: their inputs, ranges and right answers."""

import numpy as np

from conformance.bench.launch import Launch, close, floats, integers

i32, f32 = np.int32, np.float32


def rank_one(small: bool) -> Launch:
    n, first = 64 if small else 1024, 3
    matrix, left, right = floats(n, n), floats(n, seed=1), floats(n, seed=2)
    want = matrix.copy()
    want[first:, first:] -= np.outer(left[first:], right[first:])
    arguments = [matrix, left, right, i32(n), i32(first)]
    return Launch(arguments, (n, n), None, lambda out: close(out, want))


def springs(small: bool) -> Launch:
    n, tiles = (256, 2) if small else (2048, 8)
    points = floats(n, 4)
    d = points[None, : 64 * tiles, :3].astype(float) - points[:, None, :3]
    stretch = (d * d).sum(2, keepdims=True)
    want = np.concatenate([stretch * d, stretch**2], 2).sum(1)
    arguments = [np.zeros_like(points), points, i32(tiles)]
    return Launch(arguments, (n,), (64,), lambda forces: close(forces, want, 1e-3))


def distances(small: bool) -> Launch:
    n, sites = (256, 64) if small else (8192, 1024)
    xs, ys = floats(n), floats(n, seed=1)
    squares = (xs[:sites] - xs[::7, None]) ** 2 + (ys[:sites] - ys[::7, None]) ** 2
    want = np.sqrt(squares + 0.01).sum(1)
    arguments = [np.zeros_like(xs), xs, ys, i32(sites)]
    return Launch(arguments, (n,), (64,), lambda totals: close(totals[::7], want, 1e-3))


def panel_product(small: bool) -> Launch:
    n, rows = (64, 16) if small else (1024, 128)
    left, right = floats(n, n), floats(n, n, seed=1)
    want = right[:, :rows].T @ left
    arguments = [np.zeros_like(want), left, right, i32(n)]
    return Launch(arguments, (n, rows // 16), (64, 1), lambda out: close(out, want))


def shrinking_tile(small: bool) -> Launch:
    n, steps = 32 if small else 512, 3
    a = floats(n, n)
    want = a.copy()
    t = want.reshape(n // 16, 16, n // 16, 16).swapaxes(1, 2)
    for rim in range(1, steps + 1):
        at, before, after = (slice(rim + d, 16 - rim + d) for d in (0, -1, 1))
        around = t[..., at, before] + t[..., at, after] + t[..., before, at] + t[..., after, at]
        t[..., at, at] = 0.25 * around
    arguments = [np.zeros_like(a), a, i32(n), i32(steps), i32(15)]
    return Launch(arguments, (n, n), (16, 16), lambda out: close(out, want))


def half_horner(small: bool) -> Launch:
    n, count = 1 << (6 if small else 13), 256
    xs = (floats(n, 2) / 2).astype(np.float16)
    want = xs / (1 - xs.astype(float))
    arguments = [np.zeros_like(xs), xs, i32(count)]
    return Launch(arguments, (n,), (64,), lambda out: close(out, want, 4e-3))


def subset_sums(small: bool) -> Launch:
    n, count, limit = 64 if small else 256, 20, 50 if small else 110
    weights, targets = np.sort(integers(40, count)) + i32(5), limit - 1 - integers(16, n, seed=1)
    ways = np.zeros(limit, i32)
    ways[0] = 1
    for weight in weights:
        ways[weight:] += ways[:-weight].copy()
    arguments = [np.zeros_like(targets), targets, weights, i32(count)]
    return Launch(arguments, (n,), (64,), lambda counts: (counts == ways[targets]).all())


def look_back(small: bool) -> Launch:
    n, gap, window = 1 << (9 if small else 16), 12, 20
    times = integers(4, 8 * n).cumsum().astype(f32)
    kinds = integers(8, 8 * n, np.uint8, seed=1)
    starts = np.sort(integers(8 * n - 64, n, seed=2)) + i32(64)
    before = np.concatenate([[0], (kinds == 3).cumsum()])
    newest = np.searchsorted(times, times[starts] - gap, "right")
    want = before[newest] - before[np.searchsorted(times, times[starts] - window)]
    arguments = [np.zeros_like(starts), starts, times, kinds, f32(gap), f32(window)]
    return Launch(arguments, (n,), (128,), lambda counts: (counts == want).all())


def volatile_bins(small: bool) -> Launch:
    groups, rounds = (2, 8) if small else (32, 256)
    data = integers(16, groups * rounds * 64, np.uint8)
    want = np.array([np.bincount(part, minlength=16) for part in data.reshape(groups, -1)])
    arguments = [np.zeros((groups, 16), np.uint32), data, i32(rounds)]
    return Launch(arguments, (64 * groups,), (64,), lambda bins: (bins == want).all())

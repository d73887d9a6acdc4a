"""Further kernels with named barriers, written before the fast paths were tuned."""

import numpy as np

from conformance.bench.launch import Launch, integers
from conformance.bench.synchronised import exact

i32, u32 = np.int32, np.uint32


def stages(small: bool) -> Launch:
    groups, tiles = (4 if small else 256), 64
    x = data = integers(1000, groups * tiles * 32, u32).reshape(groups, tiles, 32)
    for stage in range(3):
        x = np.roll(x, -1, 2) if stage else x
        x = (x ^ x >> u32(stage + 5)) * u32(2654435761) + u32(stage)
    return exact(x.sum(1, dtype=u32), [data, i32(tiles)], groups * 96, 96)


def odd_teams(small: bool) -> Launch:
    data = integers(1000, 192 * (8 if small else 4096), u32)
    return exact(data.reshape(-1, 24).cumsum(1, dtype=u32), [data], data.size, 192)


def butterfly(small: bool) -> Launch:
    data = integers(1000, 1 << (10 if small else 19), u32)
    want, me = data.reshape(-1, 64), np.arange(64)
    for bit in 1, 2, 4, 8, 16, 32:
        want = want[:, me ^ bit] + np.where(me & bit, -want, want)
    return exact(want, [data, i32(6)], data.size, 64)


def uneven(small: bool) -> Launch:
    data = integers(1000, 1 << (10 if small else 17), u32)
    want, rounds = data.reshape(-1, 64), integers(32, data.size // 64, seed=1) + i32(1)
    for done in range(32):
        want = np.where(done < rounds[:, None], u32(3) * want + want[:, np.arange(64) ^ 33], want)
    return exact(want, [data, rounds, i32(32)], data.size, 256)


def leaving(small: bool) -> Launch:
    data = integers(1000, 1 << (11 if small else 20), u32)
    return exact(data.reshape(-1, 256).sum(1, dtype=u32), [data], data.size, 256)


def server(small: bool) -> Launch:
    data = integers(1000, 1 << (9 if small else 16), u32)
    want = data.reshape(-1, 4).copy()
    for _ in range(32):
        answers = (want[:, 1:] * np.array([1, 3, 5], u32)).sum(1, dtype=u32, keepdims=True)
        want[:, 1:] = (want[:, 1:] >> u32(1)) + answers
    return exact(want, [data, i32(32)], data.size, 64)

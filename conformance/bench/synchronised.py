"""Kernels that use named barriers where a platform has them, and barrier() where it has not."""

import numpy as np

from conformance.bench.launch import Launch, integers

i32, u32 = np.int32, np.uint32


def exact(want: np.ndarray, inputs: list, items: int, group: int) -> Launch:
    want = want.ravel()
    arguments = [np.zeros_like(want), *inputs]
    return Launch(arguments, (items,), (group,), lambda out: (out == want).all())


def pipeline(small: bool) -> Launch:
    groups, tiles = (4 if small else 256), 64
    data = integers(1000, groups * tiles * 64, u32)
    slots = data.reshape(groups, tiles, 64) * u32(2654435761)
    want = sum((slots[:, :, np.arange(64) ^ i] >> u32(i)).sum(1, dtype=u32) for i in range(16))
    return exact(want, [data, i32(tiles)], groups * 128, 128)


def teams(small: bool) -> Launch:
    data = integers(1000, 1 << (13 if small else 20), u32)
    return exact(data.reshape(-1, 64).sum(1, dtype=u32), [data], data.size, 256)


def pairs(small: bool) -> Launch:
    want = data = integers(1000, 1 << (9 if small else 15), u32)
    for _ in range(32):
        want = want * u32(3) + u32(1)
        want = want ^ (want >> u32(3))
    return exact(want, [data, i32(32)], 2 * data.size, 128)


def split(small: bool) -> Launch:
    data = integers(1000, 1 << (10 if small else 17), u32)
    want = data.reshape(-1, 256)
    for _ in range(32):
        want = want * u32(5) + u32(7) + np.roll(want, -1, 1)
    return exact(want, [data, i32(32)], data.size, 256)

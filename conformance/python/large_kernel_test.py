"""Kernels past the sizes at which the compiler cuts blocks, moves constants, enters loops twice,
keeps calls and stops changing loops still give the right results."""

import unittest
from collections.abc import Callable
from typing import Any

import numpy as np

from conformance.harness.arrays import Array, build, launch

ITEMS = 64


def constant(number: int) -> int:
    return number * 2654435761 % 2**32


class LargeKernelTest(unittest.TestCase):
    def check(self, count: int, statement: str, step: Callable[[Array, Any], Array]) -> None:
        """The kernel is `count` statements on x, each of which must do what `step` does."""
        lines = [statement.format(i=i, c=f"{constant(i)}u") for i in range(count)]
        kernel = build(f"""kernel void k(global uint *p) {{
            local uint shared[2][{ITEMS}];
            uint me = get_local_id(0), x = p[me];
            {" ".join(lines)}
            p[me] = x; }}""").k
        data = np.arange(ITEMS, dtype="u4")
        expected = data.copy()
        for i in range(count):
            expected = step(expected, np.uint32(constant(i)))
        launch(kernel, ITEMS, ITEMS, data)
        self.assertEqual(data.tolist(), expected.tolist())

    def test_one_long_block(self) -> None:
        self.check(2200, "x = (x + {c}) ^ x >> 7;", lambda x, c: (x + c) ^ x >> 7)

    def test_many_barriers(self) -> None:
        self.check(70, "shared[{i} % 2][me] = x; barrier(CLK_LOCAL_MEM_FENCE);"
                   "x = x * 3 + shared[{i} % 2][me ^ 33] + {c};",
                   lambda x, c: x * 3 + x[np.arange(ITEMS) ^ 33] + c)

    def test_many_math_functions(self) -> None:
        self.check(150, "x = x * 3 + {c} + (uint)rint(pow(x % 9 + 1.0, 3.0));",
                   lambda x, c: x * 3 + c + (x % 9 + 1) ** 3)

    def test_many_divergent_loops(self) -> None:
        def step(x: Array, c: Any) -> Array:
            x = x + c
            while (odd := x % 2 == 1).any():
                x = np.where(odd, x >> 1, x)
            return x + np.arange(ITEMS, dtype="u4")
        self.check(610, "x += {c}; while (x & 1) x >>= 1; x += me;", step)

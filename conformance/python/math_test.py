"""The math built-ins keep their specified error, against NumPy in extended precision."""

import math
import unittest
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from conformance.harness.arrays import FLOATS, Array, evaluate, floats

COUNT = 4096
PI = 4 * np.arctan(np.longdouble(1))


def sinpi(x: Array) -> Array:
    n = np.rint(x)
    return np.where(x == n, np.copysign(0 * x, x), np.sin((x - n) * PI) * (1 - 2 * abs(n % 2)))


def cospi(x: Array) -> Array:
    n = np.rint(x)
    return np.sin((0.5 - abs(x - n)) * PI) * (1 - 2 * abs(n % 2)) + 0


def from_library(function: Callable[[float], float]) -> Callable[[Array], Array]:
    """Python's own version, which is good to a few ulp of a double."""
    def guarded(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return math.copysign(math.inf, x)
        except ValueError:
            return math.copysign(math.inf, x) if x == 0 else math.nan
    return lambda x: np.array([guarded(float(value)) for value in x], np.longdouble)


def remainder(x: Array, y: Array) -> Array:
    rest = np.fmod(abs(x), abs(y))
    odd = np.fmod(abs(x), 2 * abs(y)) >= abs(y)
    rest = np.where((2 * rest > abs(y)) | ((2 * rest == abs(y)) & odd), rest - abs(y), rest)
    return np.where(np.signbit(x), -rest, rest)


def rootn(x: Array, n: Array) -> Array:
    root = abs(x) ** (1 / n.astype(np.longdouble))
    return np.where(n % 2, np.copysign(root, x), np.where((x < 0) | (n == 0), np.nan, root))


def powr(x: Array, y: Array) -> Array:
    return np.exp(y * np.log(np.where(x == 0, 0, x)))


# For each call: the most ulp in float and double, and the true value.
UNARY = {
    "acos(x)": (4, np.arccos), "acosh(x)": (4, np.arccosh),
    "asin(x)": (4, np.arcsin), "asinh(x)": (4, np.arcsinh),
    "atan(x)": (5, np.arctan), "atanh(x)": (5, np.arctanh),
    "acospi(x)": (5, lambda x: np.arccos(x) / PI), "asinpi(x)": (5, lambda x: np.arcsin(x) / PI),
    "atanpi(x)": (5, lambda x: np.arctan(x) / PI),
    "cos(x)": (4, np.cos), "cosh(x)": (4, np.cosh), "cospi(x)": (4, cospi),
    "sin(x)": (4, np.sin), "sinh(x)": (4, np.sinh), "sinpi(x)": (4, sinpi),
    "tan(x)": (5, np.tan), "tanh(x)": (5, np.tanh), "tanpi(x)": (6, lambda x: sinpi(x) / cospi(x)),
    "sincos(x, &other), other": (4, np.cos),
    "exp(x)": (3, np.exp), "exp2(x)": (3, np.exp2), "exp10(x)": (3, lambda x: 10 ** x),
    "expm1(x)": (3, np.expm1), "log1p(x)": (2, np.log1p),
    "log(x)": (3, np.log), "log2(x)": (3, np.log2), "log10(x)": (3, np.log10),
    "cbrt(x)": (2, np.cbrt), "rsqrt(x)": (2, lambda x: 1 / np.sqrt(x)),
    "erf(x)": (16, from_library(math.erf)), "erfc(x)": (16, from_library(math.erfc)),
    "tgamma(x)": (16, from_library(math.gamma)),
    "round(x)": (0, lambda x: np.copysign(np.trunc(abs(x)) + (abs(x) % 1 >= 0.5), x)),
    "modf(x, &other)": (0, lambda x: np.modf(x)[0]),
    "frexp(x, &number)": (0, lambda x: np.frexp(x)[0]),
    "frexp(x, &number), number": (0, lambda x: np.frexp(x)[1].astype(x.dtype)),
    "logb(x)": (0, lambda x: np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1,
                                      np.log(abs(x)))),
}
BINARY = {
    "atan2(x, y)": (6, np.arctan2), "atan2pi(x, y)": (6, lambda x, y: np.arctan2(x, y) / PI),
    "pow(x, y)": (16, np.power), "powr(x, y)": (16, powr), "hypot(x, y)": (4, np.hypot),
    "fmod(x, y)": (0, np.fmod), "remquo(x, y, &number)": (0, remainder),
    "fdim(x, y)": (0.5, lambda x, y: np.where(x <= y, 0, x - y)),
}
WITH_INTEGER = {"ldexp(x, y)": (0.5, np.ldexp), "pown(x, y)": (16, np.power),
                "rootn(x, y)": (16, rootn)}


def ulps(got: Array, true: Array) -> Array:
    """How far off each result is. A wrong NaN or a zero of the wrong sign is infinitely far."""
    info = np.finfo(got.dtype)
    limit = np.ldexp(np.longdouble(1), info.maxexp)
    wide, capped = np.clip(got.astype(np.longdouble), -limit, limit), np.clip(true, -limit, limit)
    exponent = np.frexp(np.maximum(abs(capped), info.tiny))[1]
    error = abs(wide - capped) / np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)
    error[np.isnan(got) & np.isnan(true)] = 0
    error[np.isnan(error) | ((true == 0) & (np.signbit(got) != np.signbit(true)))] = np.inf
    return error


class MathTest(unittest.TestCase):
    def check(self, table: Mapping[str, tuple[float, Any]], **inputs: Array) -> None:
        kind = inputs["x"].dtype
        wide = [v.astype(np.longdouble) if v.dtype == kind else v for v in inputs.values()]
        for call, got in evaluate(list(table), kind, None, **inputs).items():
            bound, reference = table[call]
            with self.subTest(call=call, type=kind.name), np.errstate(all="ignore"):
                error = ulps(got, reference(*wide))
                worst = error.argmax()
                self.assertLessEqual(error[worst], min(bound, 1) if kind == "f2" else bound,
                                     f"{got[worst]!r} at {[v[worst] for v in inputs.values()]}")

    def test_one_argument(self) -> None:
        for code in FLOATS.values():
            self.check(UNARY, x=floats(code, COUNT, 1))

    def test_two_arguments(self) -> None:
        for code in FLOATS.values():
            self.check(BINARY, x=floats(code, COUNT, 2), y=floats(code, COUNT, 3))

    def test_integer_argument(self) -> None:
        n = np.random.default_rng(4).integers(-300, 300, COUNT, "i4") >> np.arange(COUNT) % 8
        for code in FLOATS.values():
            self.check(WITH_INTEGER, x=floats(code, COUNT, 5), y=n.astype("i4"))

    def test_angles_next_to_multiples_of_a_right_angle(self) -> None:
        table = {call: UNARY[call] for call in ("sin(x)", "cos(x)", "tan(x)")}
        for code, step in ("f4", 1), ("f8", 211):
            self.check(table, x=(np.arange(8192) * step * PI / 2).astype(code))

    def test_results_at_the_edge_of_the_range(self) -> None:
        self.check({"pow(x, y)": BINARY["pow(x, y)"]},
                   x=np.array([np.finfo("f4").max, np.inf, np.finfo("f8").min]),
                   y=np.array([8, 5e-324, 1]))
        for code, x in ("f4", -39.000175), ("f8", -172.99578):
            self.check({"tgamma(x)": UNARY["tgamma(x)"]}, x=np.array([x], code))

    def test_powers_with_large_exponents(self) -> None:
        """The logarithm's error is magnified most where the result is nearly out of range."""
        random = np.random.default_rng(9)
        for code in "f4", "f8":
            x = random.uniform(0.7, 1.42, COUNT).astype(code)
            y = random.uniform(-1, 1, COUNT) * np.finfo(code).maxexp / np.log2(x)
            self.check({"pow(x, y)": BINARY["pow(x, y)"]}, x=x, y=y.astype(code))
            x = 1 + random.integers(1, 9, COUNT).astype(code) * np.finfo(code).eps
            self.check(WITH_INTEGER, x=x, y=random.integers(-2 ** 29, 2 ** 29, COUNT, "i4"))

    def test_whole_powers_and_roots_are_exact(self) -> None:
        for code, limit in ("f4", 2 ** 24), ("f8", 2 ** 53):
            rows = [(x, y, x ** y) for x in range(2, 250) for y in range(54) if x ** y < limit]
            x, y, power = np.array(rows, code).T.copy()
            got = evaluate(["pow(x, y)", "pown(x, (int)y)", "cbrt(x * x * x)"], code, x=x, y=y)
            for (call, values), wanted in zip(got.items(), (power, power, x)):
                np.testing.assert_array_equal(values, wanted, call)

    def test_sines_and_error_functions_peak_at_exactly_one(self) -> None:
        for code in "f4", "f8":
            x = np.linspace(0, 1, COUNT).astype(code)
            calls = ["cos(x / 1000)", "cos(x / 10000000)", "sinpi(x / 4096 + 0.5f)", "erf(x * 9)"]
            for call, got in evaluate(calls, code, x=x).items():
                self.assertEqual(got.max(), 1, call)

    def test_quick_roots(self) -> None:
        x = floats("f4", COUNT, 10)
        x = x[(x == 0) | ~(abs(x) < np.finfo("f4").tiny)]
        self.check({"native_sqrt(x)": (4, np.sqrt), "half_rsqrt(x)": (4, lambda x: 1 / np.sqrt(x))},
                   x=x)

    def test_fma_of_halves_rounds_once(self) -> None:
        """A product that lies halfway between two halves is tipped by the smallest addend."""
        x, y, z = (floats("f2", 1 << 16, seed) for seed in (11, 12, 13))
        z[::2] = np.copysign(np.finfo("f2").smallest_subnormal, z[::2])
        with np.errstate(all="ignore"):
            want = (x.astype("f8") * y + z).astype("f2")
        np.testing.assert_array_equal(evaluate(["fma(x, y, z)"], "f2", x=x, y=y, z=z).popitem()[1],
                                      want)

    def test_atan_makes_up_for_the_rounding_of_a_right_angle(self) -> None:
        x = np.linspace(-10, 10, 8193, dtype="f4")
        got = evaluate(["atan(x)"], "f4", x=x)["atan(x)"]
        self.assertLess(abs(got - np.arctan(x.astype("f8"))).max(), 1.3e-7)

    def test_nextafter_and_fract(self) -> None:
        for code in FLOATS.values():
            x, y = floats(code, COUNT, 6), floats(code, COUNT, 7)
            got = evaluate(["nextafter(x, y)", "fract(x, &other)"], code, x=x, y=y)
            with np.errstate(all="ignore"):
                np.testing.assert_array_equal(got["nextafter(x, y)"], np.nextafter(x, y))
                fraction = np.minimum(x - np.floor(x), 1 - np.finfo(code).epsneg).astype(code)
            np.testing.assert_array_equal(got["fract(x, &other)"],
                                          np.where(np.isinf(x), 0, fraction))

    def test_lengths_survive_overflow_and_underflow(self) -> None:
        table = {"length((V)(x, y))": (3.75, np.hypot),
                 "normalize((V)(x, y)).x": (4, lambda x, y: x / np.hypot(x, y))}
        for name in "float", "double":
            x = floats(FLOATS[name], COUNT, 8)
            x = x[np.isfinite(x) & (x != 0)]
            self.check({call.replace("V", name + "2"): row for call, row in table.items()},
                       x=x, y=x * x.dtype.type(0.75))

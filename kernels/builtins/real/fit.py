#!/usr/bin/env python3
"""Fits the polynomials of the math functions and prints coefficients.h.

Each is a minimax fit by Lawson's reweighted least squares. Residuals are taken in extended
precision, so that a solver in double precision can refine coefficients to their last bit.
"""
import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.longdouble]
Function = Callable[[Array], Array]

PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459")
LOW, HIGH = math.sqrt(0.5) - 1, math.sqrt(2) - 1


def points(low: float, high: float) -> Array:
    angles = (np.arange(1000, dtype=np.longdouble) + 0.5) * np.pi / 1000
    return np.asarray(low + (high - low) * (1 - np.cos(angles)) / 2)


def powers(x: Array, first: int, count: int, step: int = 1) -> Array:
    return np.stack([x ** (first + step * i) for i in range(count)], axis=1)


def minimax(columns: Array, target: Array) -> Array:
    """The coefficients that bring the sum of the columns closest to the target everywhere."""
    weights = np.ones(len(target))
    scales = np.abs(columns).max(axis=0)
    found = np.zeros(columns.shape[1], dtype=np.longdouble)
    for _ in range(200):
        root = np.sqrt(weights)
        matrix = (columns / scales * root[:, None]).astype(float)
        residual = ((target - columns @ found) * root).astype(float)
        found += np.linalg.lstsq(matrix, residual, rcond=1e-18)[0] / scales
        weights *= np.abs(target - columns @ found).astype(float) + 1e-19
        weights = weights / weights.max() + 1e-12
    return found


def tail(function: Function, head: Function, x: Array, basis: Array, digits: int) -> list[float]:
    """Fits what the head leaves of the function, for the least relative error of the whole.

    Each coefficient is rounded to its type before the later ones are fitted.
    """
    columns, target = basis / function(x)[:, None], 1 - head(x) / function(x)
    found = []
    for i in range(basis.shape[1]):
        found.append(float(rounded(Fraction(float(minimax(columns[:, i:], target)[0])), digits)))
        target = target - found[-1] * columns[:, i]
    return found


def odd(function: Function, end: float, count: int, digits: int) -> list[float]:
    x = points(end / 1000, end)
    return tail(function, np.positive, x, powers(x, 3, count, 2), digits)


def ratio(x: Array, values: Array, above: int, below: int) -> tuple[list[float], list[float]]:
    """Fits a ratio of two polynomials in x, the lower of which starts with 1."""
    lower: Array = np.ones_like(x)
    for _ in range(10):
        columns = np.hstack([powers(x, 0, above) / values[:, None], -powers(x, 1, below - 1)])
        found = minimax(columns / lower[:, None], 1 / lower)
        lower = powers(x, 0, below) @ np.append(1.0, found[above:])
    return list(map(float, found[:above])), [1.0, *map(float, found[above:])]


def rounded(value: Fraction, digits: int) -> Fraction:
    unit = Fraction(2) ** (math.frexp(value)[1] - digits)
    return round(value / unit) * unit


def parts(value: Fraction, *lengths: int) -> list[float]:
    """Splits a constant into numbers with so many binary digits each."""
    found = []
    for digits in lengths:
        found.append(float(rounded(value, digits)))
        value -= Fraction(found[-1])
    return found


def shared_tables(digits: int) -> dict[str, list[float]]:
    single = digits == 24
    r = points(-0.3466, 0.3466)
    short = 11 if single else 32
    return {
        "pi_parts": parts(PI, short, short, short, digits),
        "exp_tail": tail(np.expm1, np.positive, r, powers(r, 2, 5 if single else 10), digits),
        "sinh_tail": odd(np.sinh, 1, 3 if single else 7, digits),
        "sin_tail": odd(np.sin, 1.573, 4 if single else 8, digits),
        "tan_tail": odd(np.tan, 0.787, 6 if single else 14, digits),
        "asin_tail": odd(np.arcsin, 0.5, 5 if single else 12, digits),
        "atan_tail": odd(np.arctan, 1, 8 if single else 20, digits),
    }


def erf(x: Array) -> Array:
    return np.array([math.erf(value) for value in x], np.longdouble)


def scaled_erfc(x: Array) -> Array:
    """e^(x^2) erfc(x), in which rounding x to a double makes little difference."""
    x = x.astype(float).astype(np.longdouble)
    return np.asarray(np.array([math.erfc(value) for value in x]) * np.exp(x * x))


def float_tables() -> dict[str, list[float]]:
    tables = shared_tables(24)
    f = points(LOW, HIGH)
    tables["log_tail"] = tail(np.log1p, np.positive, f, powers(f, 2, 8), 24)
    x = points(0, 3.9)
    tables["erf_above"], tables["erf_below"] = ratio(x * x, erf(x) / x, 6, 6)
    x = points(0, 10.1)
    tables["erfc_above"], tables["erfc_below"] = ratio(x, scaled_erfc(x), 5, 6)
    tables["erfc_above"][0] = 1.0
    return tables


def double_tables() -> dict[str, list[float]]:
    tables = shared_tables(53) | {"atanh_tail": odd(np.arctanh, 0.1716, 7, 53)}
    x = points(0, 0.75)
    tables["erf_ratio"] = tail(erf, np.zeros_like, x, powers(x, 1, 11, 2), 53)
    q = points(-1, 0.737)
    x = 4 * (1 + q) / (1 - q)
    columns = powers(q, 0, 22) / (scaled_erfc(x) * (x + 4))[:, None]
    tables["erfc_mapped"] = list(map(float, minimax(columns, np.ones_like(q))))
    return tables


def show(tables: dict[str, list[float]], form: str) -> None:
    for name, values in tables.items():
        print(f"static constant real {name}[] = {{{', '.join(map(form.format, values))}}};")


if __name__ == "__main__":
    print("/* Coefficients, lowest power first. To change: ./fit.py | clang-format */")
    print('#pragma once\n\n#include "kernels/builtins/real/real.h"\n\n#if SINGLE')
    show(float_tables(), "{:.8e}f")
    print("#else")
    show(double_tables(), "{:.16e}")
    print("#endif")

"""Numba: plain loops, each compiled both serial and parallel."""

import math
from collections.abc import Callable, Iterator
from types import FunctionType

import numba
import numpy as np
from numba import prange

from formulas import EPSILON, Array
from peers import Call

# Python's literals would make the arithmetic f64.
ZERO, QUARTER, HALF, TWO = (np.float32(value) for value in (0, 0.25, 0.5, 2))
SQRT_HALF = np.float32(math.sqrt(0.5))
COLUMN_BANDS = 16

Loop = Callable[..., None]
LOOPS: dict[str, tuple[Loop, bool]] = {}


def strict(loop: Loop) -> Loop:
    LOOPS[loop.__name__] = (loop, False)
    return loop


def fastmath(loop: Loop) -> Loop:
    """For reductions, which are not vectorised without it, and math functions."""
    LOOPS[loop.__name__] = (loop, True)
    return loop


@strict
def quickstart(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = a[i] * a[i] + b[i] / TWO + abs(a[i])


@fastmath
def blackscholes(
    spot: Array, strike: Array, volatility: Array, rate: Array, years: Array, out: Array
) -> None:
    for i in prange(out.size):
        spread = volatility[i] * math.sqrt(years[i])
        drift = (rate[i] + HALF * volatility[i] * volatility[i]) * years[i]
        d1 = (math.log(spot[i] / strike[i]) + drift) / spread
        n1 = HALF + HALF * math.erf(d1 * SQRT_HALF)
        n2 = HALF + HALF * math.erf((d1 - spread) * SQRT_HALF)
        out[i] = spot[i] * n1 - strike[i] * math.exp(-rate[i] * years[i]) * n2


@fastmath
def softmax(x: Array, out: Array) -> None:
    rows, columns = x.shape
    for i in prange(rows):
        peak = x[i, 0]
        for j in range(columns):
            peak = max(peak, x[i, j])
        total = ZERO
        for j in range(columns):
            out[i, j] = math.exp(x[i, j] - peak)
            total += out[i, j]
        for j in range(columns):
            out[i, j] /= total


@fastmath
def layernorm(x: Array, out: Array) -> None:
    rows, columns = x.shape
    for i in prange(rows):
        total = ZERO
        for j in range(columns):
            total += x[i, j]
        mean = total / np.float32(columns)
        squares = ZERO
        for j in range(columns):
            squares += (x[i, j] - mean) * (x[i, j] - mean)
        scale = np.float32(1 / math.sqrt(squares / columns + EPSILON))
        for j in range(columns):
            out[i, j] = (x[i, j] - mean) * scale


@fastmath
def sum_all(x: Array, out: Array) -> None:
    # One f32 accumulator would lose the sum of so many values.
    rows = x.reshape(x.shape[0] * x.shape[1], -1)
    total = 0.0
    for i in prange(rows.shape[0]):
        part = ZERO
        for j in range(rows.shape[1]):
            part += rows[i, j]
        total += part
    out[()] = total


@fastmath
def colsum_sqdiff(a: Array, b: Array, out: Array) -> None:
    rows, columns = a.shape
    parts = np.zeros((COLUMN_BANDS, columns), a.dtype)
    for band in prange(COLUMN_BANDS):
        for i in range(rows * band // COLUMN_BANDS, rows * (band + 1) // COLUMN_BANDS):
            for j in range(columns):
                difference = a[i, j] - b[i, j]
                parts[band, j] += difference * difference
    out[:] = parts.sum(axis=0)


@fastmath
def nearest(points: Array, centres: Array, out: Array) -> None:
    for i in prange(points.shape[0]):
        least = np.finfo(np.float32).max
        for j in range(centres.shape[0]):
            distance = ZERO
            for k in range(points.shape[1]):
                offset = points[i, k] - centres[j, k]
                distance += offset * offset
            least = min(least, distance)
        out[i] = least


@strict
def transpose_add(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.shape[0]):
        for j in range(a.shape[1]):
            out[i, j] = a[i, j] + b[j, i]


@strict
def stencil(x: Array, out: Array) -> None:
    for i in prange(out.shape[0]):
        above, row, below = x[i], x[i + 1], x[i + 2]
        for j in range(out.shape[1]):
            out[i, j] = QUARTER * (above[j + 1] + below[j + 1] + row[j] + row[j + 2])


@strict
def matmul(b: Array, d: Array, out: Array) -> None:
    np.dot(b + TWO, d, out)


@strict
def affine(x: Array, scale: Array, shift: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        row_shift = shift[i, 0]
        for j in range(x.shape[1]):
            out[i, j] = x[i, j] * scale[j] + row_shift


@fastmath
def row_dot(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.shape[0]):
        total = ZERO
        for j in range(a.shape[1]):
            total += a[i, j] * b[i, j]
        out[i] = total


@fastmath
def exp_log(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = math.exp(a[i]) * math.log(b[i])


@strict
def multiply(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = a[i] * b[i]


@strict
def magnitude(a: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = abs(a[i])


@strict
def mix(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = (a[i] * 3 + b[i]) ^ (a[i] >> 2)


@strict
def average(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = (a[i] & b[i]) + ((a[i] ^ b[i]) >> 1)


@fastmath
def normalize(x: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        squares = ZERO
        for j in range(3):
            squares += x[i, j] * x[i, j]
        length = math.sqrt(squares)
        for j in range(3):
            out[i, j] = x[i, j] / length


@strict
def add(x: Array, offset: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        for j in range(3):
            out[i, j] = x[i, j] + offset[j]


@strict
def sum_rows(x: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        out[i] = x[i, 0] + x[i, 1] + x[i, 2] + x[i, 3]


@strict
def every_other(x: Array, out: Array) -> None:
    for i in prange(out.size):
        out[i] = x[2 * i] * x[2 * i + 1]


@strict
def permute(x: Array, out: Array) -> None:
    # With the source's first axis outermost, each plane is transposed while it is in cache.
    for i in prange(x.shape[0]):
        for k in range(x.shape[2]):
            for j in range(x.shape[1]):
                out[k, i, j] = x[i, j, k] * TWO


@strict
def argmin_rows(x: Array, out: Array) -> None:
    for i in prange(x.shape[0]):
        least, position = x[i, 0], 0
        for j in range(1, x.shape[1]):
            if x[i, j] < least:
                least, position = x[i, j], j
        out[i] = position


@fastmath
def sin_cos_tanh(a: Array, b: Array, out: Array) -> None:
    for i in prange(a.size):
        out[i] = math.sin(a[i]) * math.cos(b[i]) + math.tanh(a[i])


@fastmath
def matrix_product(a: Array, b: Array, out: Array) -> None:
    for batch in prange(a.shape[0]):
        for i in range(a.shape[1]):
            for j in range(b.shape[2]):
                total = ZERO
                for k in range(a.shape[2]):
                    total += a[batch, i, k] * b[batch, k, j]
                out[batch, i, j] = total


def calls(formula: str, inputs: list[Array], out: Array) -> Iterator[Call]:
    if formula not in LOOPS:
        return
    loop, is_fastmath = LOOPS[formula]
    for variant in ("serial", "parallel"):
        # Numba's disk cache tells functions apart by their names, and not by their options.
        renamed = FunctionType(loop.__code__, loop.__globals__)
        renamed.__qualname__ = f"{formula}_{variant}"
        compiled = numba.njit(
            parallel=variant == "parallel", fastmath=is_fastmath, error_model="numpy", cache=True
        )(renamed)
        yield Call(compiled, (*inputs, out), variant)

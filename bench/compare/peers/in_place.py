"""The workloads for libraries that run one operator at a time. They write into `out` and reuse it
for intermediate values, so that few temporaries are made."""

from collections.abc import Callable
from typing import Any

from formulas import EPSILON, Array


class InPlace:
    def __init__(self, library: Any, normcdf: Callable[..., Array]):
        """`library` has NumPy's names."""
        self.library = library
        self.normcdf = normcdf

    def quickstart(self, a: Array, b: Array, out: Array) -> None:
        self.library.multiply(a, a, out=out)
        out += b * 0.5
        out += abs(a)

    def blackscholes(
        self, spot: Array, strike: Array, volatility: Array, rate: Array, years: Array, out: Array
    ) -> None:
        library = self.library
        spread = library.sqrt(years)
        spread *= volatility
        d1 = volatility * volatility
        d1 *= 0.5
        d1 += rate
        d1 *= years
        d1 += library.log(library.divide(spot, strike, out=out), out=out)
        d1 /= spread
        self.normcdf(d1, out=out)
        out *= spot
        d1 -= spread
        paid = self.normcdf(d1, out=d1)
        paid *= strike
        paid /= library.exp(library.multiply(rate, years, out=spread), out=spread)
        out -= paid

    def softmax(self, x: Array, out: Array) -> None:
        self.library.subtract(x, self.library.amax(x, 1)[:, None], out=out)
        self.library.exp(out, out=out)
        out /= out.sum(1)[:, None]

    def layernorm(self, x: Array, out: Array) -> None:
        self.library.subtract(x, x.mean(1)[:, None], out=out)
        variance = self.library.linalg.vecdot(out, out) / x.shape[1]
        out /= self.library.sqrt(variance + EPSILON)[:, None]

    def sum_all(self, x: Array, out: Array) -> Array:
        return x.sum()

    def colsum_sqdiff(self, a: Array, b: Array, out: Array) -> None:
        difference = a - b
        difference *= difference
        self.library.sum(difference, 0, out=out)

    def nearest(self, points: Array, centres: Array, out: Array) -> None:
        offset = points[:, None, :] - centres
        offset *= offset
        self.library.amin(offset.sum(2), 1, out=out)

    def transpose_add(self, a: Array, b: Array, out: Array) -> None:
        self.library.add(a, b.T, out=out)

    def stencil(self, x: Array, out: Array) -> None:
        self.library.add(x[:-2, 1:-1], x[2:, 1:-1], out=out)
        out += x[1:-1, :-2]
        out += x[1:-1, 2:]
        out *= 0.25

    def matmul(self, b: Array, d: Array, out: Array) -> None:
        self.library.matmul(b + 2, d, out=out)

    def affine(self, x: Array, scale: Array, shift: Array, out: Array) -> None:
        self.library.multiply(x, scale, out=out)
        out += shift

    def exp_log(self, a: Array, b: Array, out: Array) -> None:
        self.library.exp(a, out=out)
        out *= self.library.log(b)

    def multiply(self, a: Array, b: Array, out: Array) -> None:
        self.library.multiply(a, b, out=out)

    def magnitude(self, a: Array, out: Array) -> None:
        self.library.abs(a, out=out)

    def mix(self, a: Array, b: Array, out: Array) -> None:
        self.library.multiply(a, 3, out=out)
        out += b
        out ^= a >> 2

    def average(self, a: Array, b: Array, out: Array) -> None:
        self.library.bitwise_xor(a, b, out=out)
        out >>= 1
        out += a & b

    def add(self, x: Array, offset: Array, out: Array) -> None:
        self.library.add(x, offset, out=out)

    def sum_rows(self, x: Array, out: Array) -> None:
        self.library.sum(x, 1, out=out)

    def every_other(self, x: Array, out: Array) -> None:
        self.library.multiply(x[0::2], x[1::2], out=out)

    def permute(self, x: Array, out: Array) -> None:
        self.library.multiply(self.library.moveaxis(x, 2, 0), 2, out=out)

    def argmin_rows(self, x: Array, out: Array) -> None:
        self.library.argmin(x, 1, out=out)

    def sin_cos_tanh(self, a: Array, b: Array, out: Array) -> None:
        self.library.sin(a, out=out)
        out *= self.library.cos(b)
        out += self.library.tanh(a)

    def matrix_product(self, a: Array, b: Array, out: Array) -> None:
        self.library.matmul(a, b, out=out)

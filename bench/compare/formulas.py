"""The workloads as pure functions of arrays. NumPy runs them in f64 for the references, and JAX
and torch.compile compile them."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from signals import Signals

Array: TypeAlias = Any  # whichever library's

EPSILON = 1e-5
RESAMPLING_RATIO = 1000

# Each is a workload, and a formula, of that name.
CONTRACTIONS = {
    "einsum_gemm": "abcd,cdef->abef",
    "einsum_thin": "abcd,bd->ca",
    "einsum_heads": "bqhd,bkhd->bhqk",
    "einsum_shuffled": "aebf,dfce->abcd",
    "einsum_tucker": "abc,ia,jb,kc->ijk",
}


def contraction(library: Any, subscripts: str) -> Callable[..., Array]:
    # PyTorch has no such argument, and always looks for a good order.
    options = {} if library.__name__ == "torch" else {"optimize": True}
    return partial(library.einsum, subscripts, **options)


class Formulas(Signals):
    def __init__(self, library: Any, erf: Callable[..., Array], permute: Callable[..., Array]):
        """`library` has NumPy's names for everything but the other two arguments."""
        self.library = library
        self.erf = erf
        self.permute_axes = permute
        for name, subscripts in CONTRACTIONS.items():
            setattr(self, name, contraction(library, subscripts))

    def normcdf(self, x: Array) -> Array:
        # Cheaper than matc's, which also keeps its relative accuracy in the lower tail.
        return 0.5 + 0.5 * self.erf(x * math.sqrt(0.5))

    def quickstart(self, a: Array, b: Array) -> Array:
        return a * a + b / 2.0 + abs(a)

    def blackscholes(
        self, spot: Array, strike: Array, volatility: Array, rate: Array, years: Array
    ) -> Array:
        spread = volatility * self.library.sqrt(years)
        drift = (rate + 0.5 * volatility * volatility) * years
        d1 = (self.library.log(spot / strike) + drift) / spread
        discounted = strike * self.library.exp(-rate * years)
        return spot * self.normcdf(d1) - discounted * self.normcdf(d1 - spread)

    def softmax(self, x: Array) -> Array:
        weights = self.library.exp(x - self.library.amax(x, 1)[:, None])
        return weights / weights.sum(1)[:, None]

    def layernorm(self, x: Array) -> Array:
        centred = x - x.mean(1)[:, None]
        return centred / self.library.sqrt((centred * centred).mean(1)[:, None] + EPSILON)

    def sum_all(self, x: Array) -> Array:
        return x.sum()

    def colsum_sqdiff(self, a: Array, b: Array) -> Array:
        difference = a - b
        return (difference * difference).sum(0)

    def nearest(self, points: Array, centres: Array) -> Array:
        offset = points[:, None, :] - centres
        return self.library.amin((offset * offset).sum(2), 1)

    def transpose_add(self, a: Array, b: Array) -> Array:
        return a + b.T

    def stencil(self, x: Array) -> Array:
        return 0.25 * (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:])

    def fft_filter(self, a: Array, h: Array) -> Array:
        return self.library.fft.ifft(self.library.fft.fft(a) * h)

    def matmul(self, b: Array, d: Array) -> Array:
        return (b + 2) @ d

    def affine(self, x: Array, scale: Array, shift: Array) -> Array:
        return x * scale + shift

    def row_dot(self, a: Array, b: Array) -> Array:
        return (a * b).sum(1)

    def exp_log(self, a: Array, b: Array) -> Array:
        return self.library.exp(a) * self.library.log(b)

    def multiply(self, a: Array, b: Array) -> Array:
        return a * b

    def magnitude(self, a: Array) -> Array:
        return abs(a)

    def mix(self, a: Array, b: Array) -> Array:
        return (a * 3 + b) ^ (a >> 2)

    def average(self, a: Array, b: Array) -> Array:
        return (a & b) + ((a ^ b) >> 1)

    def normalize(self, x: Array) -> Array:
        return x / self.library.sqrt((x * x).sum(1)[:, None])

    def add(self, x: Array, offset: Array) -> Array:
        return x + offset

    def sum_rows(self, x: Array) -> Array:
        return x.sum(1)

    def every_other(self, x: Array) -> Array:
        return x[0::2] * x[1::2]

    def permute(self, x: Array) -> Array:
        return self.permute_axes(x, (2, 0, 1)) * 2

    def argmin_rows(self, x: Array) -> Array:
        return x.argmin(1)

    def sin_cos_tanh(self, a: Array, b: Array) -> Array:
        return self.library.sin(a) * self.library.cos(b) + self.library.tanh(a)

    def fft_rows(self, x: Array) -> Array:
        return self.library.fft.fft(x)

    def fft_columns(self, x: Array) -> Array:
        return self.library.fft.fft(x, None, 0)

    def matrix_product(self, a: Array, b: Array) -> Array:
        return a @ b

    def resample(self, x: Array) -> Array:
        length = x.shape[0] // RESAMPLING_RATIO
        low_band = self.library.fft.rfft(x)[: length // 2 + 1]
        return self.library.fft.irfft(low_band, length) * (1 / RESAMPLING_RATIO)

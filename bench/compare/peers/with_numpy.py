"""NumPy, with SciPy's FFT and normal distribution. Only the FFT and BLAS can use threads."""

from collections.abc import Iterator

import numpy as np
import scipy.fft
import scipy.special

from formulas import CONTRACTIONS, Array, contraction
from peers import THREADS, Call
from peers.in_place import InPlace


class WithNumpy(InPlace):
    """einsum is much faster than sum over a short axis, and needs no array of products."""

    def colsum_sqdiff(self, a: Array, b: Array, out: Array) -> None:
        difference = a - b
        np.einsum("ij,ij->j", difference, difference, out=out)

    def nearest(self, points: Array, centres: Array, out: Array) -> None:
        offset = points[:, None, :] - centres
        np.einsum("ijk,ijk->ij", offset, offset).min(1, out=out)

    def fft_filter(self, a: Array, h: Array, out: Array) -> Array:
        spectrum = scipy.fft.fft(a, workers=THREADS)
        spectrum *= h
        return scipy.fft.ifft(spectrum, workers=THREADS, overwrite_x=True)

    def fft_rows(self, x: Array, out: Array) -> Array:
        return scipy.fft.fft(x, workers=THREADS)

    def fft_columns(self, x: Array, out: Array) -> Array:
        return scipy.fft.fft(x, axis=0, workers=THREADS)

    def row_dot(self, a: Array, b: Array, out: Array) -> None:
        np.vecdot(a, b, out=out)

    def normalize(self, x: Array, out: Array) -> None:
        np.divide(x, np.sqrt(np.einsum("ij,ij->i", x, x))[:, None], out=out)

    def sum_rows(self, x: Array, out: Array) -> None:
        np.einsum("ij->i", x, out=out)


def calls(formula: str, inputs: list[Array], out: Array) -> Iterator[Call]:
    if formula in CONTRACTIONS:
        yield Call(contraction(np, CONTRACTIONS[formula]), tuple(inputs))
        return
    yield Call(getattr(WithNumpy(np, scipy.special.ndtr), formula), (*inputs, out))

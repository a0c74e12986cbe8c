"""NumPy, with SciPy's FFT and normal distribution. Only the FFT and BLAS can use threads."""

from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np
import scipy.fft
import scipy.ndimage
import scipy.signal
import scipy.special

from formulas import CONTRACTIONS, Array, contraction
from peers import THREADS, Call
from peers.in_place import InPlace
from signals import GUARD_CELLS, REFERENCE_CELLS, SEGMENT, WINDOW_CELLS, Signals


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

    def cumsum(self, x: Array, out: Array) -> None:
        np.cumsum(x, out=out)

    def sort(self, x: Array, out: Array) -> None:
        out[...] = x
        out.sort()


class WithScipy(Signals):
    """By hand: the variant beside SciPy's own functions."""

    library = SimpleNamespace(**vars(np) | {"fft": scipy.fft})

    def frames(self, x: Array, length: int, hop: int) -> Array:
        return np.lib.stride_tricks.sliding_window_view(x, length)[::hop]


class WithRunningMeans(WithScipy):
    def background(self, power: Array) -> Array:
        window, guard = (
            scipy.ndimage.uniform_filter(power, cells, mode="constant", axes=(1, 2))
            for cells in (WINDOW_CELLS, GUARD_CELLS)
        )
        window *= int(np.prod(WINDOW_CELLS)) / REFERENCE_CELLS
        guard *= int(np.prod(GUARD_CELLS)) / REFERENCE_CELLS
        window -= guard
        return window


_SCIPY: dict[str, Callable[..., Array]] = {
    "radar": WithRunningMeans().radar,
    "spectrogram": lambda x: scipy.signal.spectrogram(x, nperseg=min(SEGMENT, len(x)))[2],
    "resample_by_three_quarters": lambda x: scipy.signal.resample(x, len(x) * 3 // 4),
    "convolve": scipy.signal.oaconvolve,
}


def threaded(function: Callable[..., Array], *arrays: Array) -> Array:
    with scipy.fft.set_workers(THREADS):
        return function(*arrays)


def calls(formula: str, inputs: list[Array], out: Array) -> Iterator[Call]:
    if formula in _SCIPY:
        yield Call(partial(threaded, _SCIPY[formula]), tuple(inputs), "SciPy's functions")
        yield Call(partial(threaded, getattr(WithScipy(), formula)), tuple(inputs), "by hand")
        return
    if formula in CONTRACTIONS:
        yield Call(contraction(np, CONTRACTIONS[formula]), tuple(inputs))
        return
    yield Call(getattr(WithNumpy(np, scipy.special.ndtr), formula), (*inputs, out))

"""The signal workloads as pure functions of arrays, in what NumPy, JAX and PyTorch have in common.
workloads.c has the same constants."""

import math
from typing import Any, TypeAlias

Array: TypeAlias = Any  # whichever library's

SEGMENT = 256  # SciPy's default, with an eighth of it as overlap
TAPER = 0.25
BLOCK = 8192  # of overlap-save
WINDOW_CELLS, GUARD_CELLS = (5, 13), (3, 5)  # of the CFAR, in Doppler and in range
REFERENCE_CELLS = math.prod(WINDOW_CELLS) - math.prod(GUARD_CELLS)
LOWPASS = (0.5, 0.375, 0.25), (1.0, 0.625, 0.25)


def fast_length(least: int) -> int:
    return min(odd << (math.ceil(least / odd) - 1).bit_length() for odd in (1, 3, 5, 9))


class Signals:
    library: Any

    def padded(self, x: Array, axis: int, before: int, after: int) -> Array:
        ends = [
            self.library.zeros((*x.shape[:axis], width, *x.shape[axis + 1 :]), dtype=x.dtype)
            for width in (before, after)
        ]
        return self.library.concatenate([ends[0], x, ends[1]], axis)

    def frames(self, x: Array, length: int, hop: int) -> Array:
        """By slices, which JAX compiles better than a gather. At most half of a frame overlaps."""
        count = (len(x) - length) // hop + 1
        rows = self.padded(x, 0, 0, hop)[: (count + 1) * hop].reshape(count + 1, hop)
        return self.library.concatenate([rows[:-1], rows[1:, : length - hop]], 1)

    def hamming(self, n: int, dtype: Any) -> Array:
        i = self.library.arange(n, dtype=dtype)
        return 0.54 - 0.46 * self.library.cos(i * (2 * math.pi / (n - 1)))

    def box_sums(self, padded: Array, cells: tuple[int, int]) -> Array:
        """One axis after the other. `padded` has a margin for the whole CFAR window."""
        rows, columns = (padded.shape[1 + i] - WINDOW_CELLS[i] + 1 for i in (0, 1))
        top, left = ((WINDOW_CELLS[i] - cells[i]) // 2 for i in (0, 1))
        down = self.total([padded[:, i : i + rows] for i in range(top, top + cells[0])])
        return self.total([down[:, :, j : j + columns] for j in range(left, left + cells[1])])

    def total(self, terms: list[Array]) -> Array:
        result = terms[0] + terms[1]
        for term in terms[2:]:
            result += term
        return result

    def power(self, z: Array) -> Array:
        result = z.real * z.real
        result += z.imag * z.imag
        return result

    def background(self, power: Array) -> Array:
        rows, columns = (cells // 2 for cells in WINDOW_CELLS)
        padded = self.padded(self.padded(power, 1, rows, rows), 2, columns, columns)
        result = self.box_sums(padded, WINDOW_CELLS)
        result -= self.box_sums(padded, GUARD_CELLS)
        result *= 1 / REFERENCE_CELLS
        return result

    def radar(self, echoes: Array, waveform: Array) -> Array:
        fft, real = self.library.fft, waveform.real.dtype
        _, pulses, samples = echoes.shape
        length = fast_length(samples)
        spectra = fft.fft(echoes, length)
        spectra *= fft.fft(waveform * self.hamming(len(waveform), real), length).conj()
        ranges = fft.ifft(spectra)[:, :, : samples - len(waveform) + 1]
        changes = ranges[:, 1:] - ranges[:, :-1]
        moving = changes[:, 1:] - changes[:, :-1]
        moving *= self.hamming(pulses - 2, real)[:, None]
        power = self.power(fft.fft(moving, pulses, 1))
        power /= self.background(power)
        return power

    def spectrogram(self, x: Array) -> Array:
        library, length = self.library, min(SEGMENT, len(x))
        i = library.arange(length, dtype=x.dtype)
        inward = library.clip(library.minimum(i, length - i) / (TAPER * length / 2), 0, 1)
        window = 0.5 - 0.5 * library.cos(math.pi * inward)
        segments = self.frames(x, length, length - length // 8)
        segments = segments - segments.mean(1)[:, None]
        segments *= window / library.sqrt((window * window).sum())
        power = self.power(library.fft.rfft(segments))
        k = i[: length // 2 + 1]
        power *= library.clip(library.minimum(k, length - 2 * k), 0, 1) + 1
        return power.T

    def resample_by_three_quarters(self, x: Array) -> Array:
        length = len(x) * 3 // 4
        bins = self.library.fft.rfft(x)[: length // 2 + 1]
        nyquist = bins[-1:] * (2 - length % 2)
        result = self.library.fft.irfft(self.library.concatenate([bins[:-1], nyquist]), length)
        result *= length / len(x)
        return result

    def convolve(self, x: Array, taps: Array) -> Array:
        fft, overlap = self.library.fft, len(taps) - 1
        blocks = self.frames(self.padded(x, 0, overlap, BLOCK), BLOCK, BLOCK - overlap)
        spectra = fft.rfft(blocks)
        spectra *= fft.rfft(taps, BLOCK)
        return fft.irfft(spectra)[:, overlap:].reshape(-1)[: len(x) + overlap]

    def sort(self, x: Array) -> Array:
        result = self.library.sort(x)
        return getattr(result, "values", result)  # PyTorch gives the indices too.

    def cumsum(self, x: Array) -> Array:
        return self.library.cumsum(x, 0)

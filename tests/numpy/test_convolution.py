"""Convolution and correlation, against scipy.signal."""

import numpy as np
import pytest
import scipy.signal
from harness import Int, check, mc, raises, sample, variants

MODES = ("full", "same", "valid")
METHODS = {"direct": mc.DIRECT, "fft": mc.BY_FFT}


def by_rows(function, a, b, mode="full"):
    return np.vectorize(lambda x, y: function(x, y, mode, "direct"), signature="(n),(m)->(k)")(a, b)


@pytest.mark.parametrize("method", METHODS)
def test_modes_and_sizes(method):
    for n, m in ((1, 1), (263, 1), (263, 64), (64, 263), (7, 7), (7, 64)):
        a, b = sample(np.float64, n), sample(np.float64, m)
        for mode in MODES:
            expected = scipy.signal.convolve(a, b, mode, "direct")
            check(mc.convolve(a, b, METHODS[method], mode=mode), expected)


@variants()
def test_correlate(variant):
    a, b = variant.sample(263), variant.single(12)
    for method in METHODS.values():
        check(
            mc.correlate(a, b, method, mode="same"), by_rows(scipy.signal.correlate, a, b, "same")
        )


def test_long_signals_go_in_blocks():
    for dtype, batch, filters, n in (
        (np.float32, (), (), 300007),
        (np.complex64, (2,), (2,), 5003),
    ):
        a, b = sample(dtype, *batch, n), sample(dtype, *filters, 201)
        for mode in ("full", "valid"):
            expected = scipy.signal.fftconvolve(a.astype(complex), b, mode, axes=-1)
            before = mc.stats().library_calls
            check(mc.convolve(a, b, mode=mode), expected if batch else expected.real, dtype=dtype)
            assert mc.stats().library_calls - before == 3


@pytest.mark.parametrize("method", METHODS)
def test_axis_and_broadcasting(method):
    a, b = sample(np.float64, 20, 1, 5), sample(np.float64, 7, 6, 1)
    check(mc.convolve(a, b, METHODS[method], axis=0), scipy.signal.fftconvolve(a, b, axes=0))
    expected = scipy.signal.fftconvolve(a, b[:, :1], axes=0)
    check(mc.convolve(a, b[:, 0, 0], METHODS[method], axis=0), expected)
    check(mc.convolve(a[:0], b[0, :, 0], METHODS[method]), np.zeros((0, 1, 10)))


def test_integers_are_exact():
    a, b = (sample(np.int64, n, low=-(2**27), high=2**27) for n in (700, 300))
    check(mc.convolve(a, b), np.convolve(a, b))
    a, b = sample(bool, 30), sample(bool, 5)
    check(mc.convolve(a, b), np.convolve(a, b))


def test_a_reshape_that_cuts_across_long_rows():
    """As the blocks of a convolution are joined. The host divides once for each stretch."""
    x = sample(np.float32, 9, 50)[:, 3:]
    flat, expected = mc.reshape(x, (-1,)), x.reshape(-1)
    check(mc.slice_axis(flat, Int(0), Int(5), Int(400)), expected[5:400], rtol=0)
    check(mc.flip(mc.slice_axis(flat, Int(0), Int(5), Int(400))), expected[399:4:-1], rtol=0)


def test_halves_and_mixed_types():
    a, b = sample(np.float16, 64), sample(np.float16, 7)
    check(mc.convolve(a, b), np.convolve(a.astype(float), b), dtype=np.float16)
    check(mc.convolve(a, 2.0), a * 2)
    b = sample(np.complex64, 7)
    check(mc.convolve(a, b), np.convolve(a, b))


@pytest.mark.parametrize("method", METHODS)
def test_two_dimensions(method):
    a, b = sample(np.float64, 2, 13, 20), sample(np.float64, 6, 5)
    boundaries = {"wrap": mc.WRAP, "symm": mc.SYMMETRIC, "fill": mc.CONSTANT}
    for mode, boundary in (*zip(MODES, boundaries, strict=True), ("same", "fill")):
        expected = [scipy.signal.convolve2d(each, b, mode, boundary) for each in a]
        check(mc.convolve2d(a, b, METHODS[method], boundaries[boundary], mode=mode), expected)
    check(
        mc.convolve2d(b, a[0], METHODS[method], fill=2),
        scipy.signal.convolve2d(b, a[0], fillvalue=2),
    )
    a, b = sample(np.complex64, 5, 6, 7), sample(np.complex64, 2, 7, 3)
    check(mc.correlate(a, b, METHODS[method], axis=(0, 1, 2)), scipy.signal.correlate(a, b))


def test_errors():
    a = sample(np.float64, 5, 6)
    with raises(mc.ERROR_SHAPE, "is empty along axis"):
        mc.convolve(a, a[0, :0])
    with raises(mc.ERROR_SHAPE, "cannot broadcast"):
        mc.convolve(a, a[:2])
    with raises(mc.ERROR_SHAPE, "fit within"):
        mc.convolve2d(a, a.T, mc.VALID)
    with raises(mc.ERROR_SHAPE, "too few axes"):
        mc.convolve2d(a, a[0])
    with raises(mc.ERROR_DTYPE, "not exact"):
        mc.convolve(a.astype(int), a.astype(int), mc.BY_FFT)
    with raises(mc.ERROR_OPTION, "does not take MC_LINEAR"):
        mc.correlate(a, a, mc.LINEAR)

"""Resampling, the analytic signal and spectral estimates, against scipy.signal."""

import numpy as np
import pytest
import scipy.signal
from harness import REAL, Int, check, mc, raises, sample, variants


def estimate(name, x, *flags, reference=None, **options):
    """`reference` has SciPy's spelling of the flags."""
    expected = getattr(scipy.signal, name)(x, **options, **(reference or {}))
    check(mc.results(getattr(mc, name)(x, *flags, **options), len(expected)), expected)


@pytest.mark.parametrize("dtype", [np.float64, np.complex64])
def test_resample_sizes(dtype):
    for n, num in ((1, 7), (7, 1), (2, 64), (64, 64), (64, 23), (64, 22), (22, 64), (23, 64)):
        x = sample(dtype, n)
        check(mc.resample(x, Int(num)), scipy.signal.resample(x, num))


@variants()
def test_resample_along_an_axis(variant):
    x = variant.sample(22, 5)
    window = sample(x.real.dtype, 22)
    expected = scipy.signal.resample(x, 40, axis=-2, window=window.copy())
    check(mc.resample(x, Int(40), axis=-2, window=window), expected)
    check(mc.resample(x, Int(9)), scipy.signal.resample(x, 9))


@variants((*REAL, np.int32))
def test_hilbert(variant):
    for n in (1, 64, 263):
        x = variant.sample(n)
        check(mc.hilbert(x), scipy.signal.hilbert(x))
    check(mc.hilbert(x, n=10, axis=0), scipy.signal.hilbert(x, 10, axis=0))


def test_tukey():
    for n in (0, 1, 7, 64):
        check(mc.tukey(np.float64, Int(n)), scipy.signal.windows.tukey(n))
        for alpha in (0.0, 0.25, 1.5):
            expected = scipy.signal.windows.tukey(n, alpha, sym=False)
            check(mc.tukey(np.float64, Int(n), mc.PERIODIC, alpha=alpha), expected)


@pytest.mark.filterwarnings("ignore:Input data is complex")
@variants()
def test_defaults(variant):
    x = variant.sample(1500)
    for name in ("stft", "spectrogram", "welch"):
        estimate(name, x)


def test_options():
    x = sample(np.float64, 300, 5)
    options = {"axis": 0, "fs": 8e3, "nperseg": 31, "noverlap": 9, "nfft": 45}
    estimate("spectrogram", x, detrend="linear", scaling="spectrum", **options)
    estimate("welch", x, mc.TWOSIDED, reference={"return_onesided": False}, **options)
    x = x[:, 0].copy()
    estimate("welch", x, mc.DETREND_NONE, reference={"detrend": False}, window=np.hamming(40))
    estimate("stft", x, mc.REFLECT, reference={"boundary": "even"}, nperseg=31)
    estimate(
        "stft",
        x,
        mc.VALID,
        mc.DENSITY,
        reference={"boundary": None, "scaling": "psd"},
        nperseg=31,
        padded=False,
    )


@pytest.mark.filterwarnings("ignore:nperseg")
def test_short_and_long_signals():
    for n in (1, 100):
        estimate("welch", sample(np.float64, n))
    for segments in (1031, 1100):  # The host takes these in blocks.
        estimate("spectrogram", sample(np.float32, 224 * segments + 32))


def test_errors():
    x = sample(np.float64, 64)
    for options, text in (
        ({"noverlap": 64}, "MC_NOVERLAP must be from 0 to 63"),
        ({"nfft": 63}, "less than a segment"),
        ({"nperseg": 0}, "at least 1"),
        ({"fs": 0.0}, "must be positive"),
        ({"nperseg": 8, "window": x[:9]}, "the window has the shape [9]"),
    ):
        with raises(mc.ERROR_OPTION, text):
            mc.welch(x, **options)
    with raises(mc.ERROR_SHAPE, "1 to 8 values"):
        mc.stft(x[:8], window=x)
    with raises(mc.ERROR_SHAPE, "at least 1"):
        mc.spectrogram(x[:0])
    with raises(mc.ERROR_SHAPE, "at least 1"):
        mc.resample(x, Int(0))
    with raises(mc.ERROR_SHAPE, "must have the shape [64]"):
        mc.resample(x, Int(8), window=x[:8])
    with raises(mc.ERROR_DTYPE, "real signal"):
        mc.hilbert(x * 1j)

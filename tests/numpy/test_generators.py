"""Ranges, windows and chirps."""

import numpy as np
import pytest
import scipy.signal
from harness import Int, check, mc, raises, sample

SIZES = (0, 1, 2, 7, 64, 263)


@pytest.mark.parametrize("name", ["hann", "hamming", "blackman", "bartlett", "flattop"])
def test_windows(name):
    for n in SIZES:
        for periodic in (False, True):
            expected = getattr(scipy.signal.windows, name)(n, sym=not periodic)
            found = getattr(mc, name)(np.float64, Int(n), periodic=periodic).numpy()
            check(found, expected, rtol=0, atol=2e-15)
            check(found[periodic:], found[periodic:][::-1], rtol=0)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.complex64])
def test_a_window_is_rounded_once(dtype):
    check(mc.hann(dtype, Int(100)), scipy.signal.windows.hann(100).astype(dtype), rtol=0)


def test_kaiser():
    for beta in (0, 0.5, -5, 8.6, 19.9, 20, 38, 600):
        for n, periodic in ((0, False), (1, True), (7, False), (264, True)):
            expected = scipy.signal.windows.kaiser(n, beta, sym=not periodic)
            found = mc.kaiser(np.float64, Int(n), beta, periodic=periodic)
            check(found, expected, rtol=1e-14 * max(abs(beta), 1), atol=0)
    check(mc.kaiser(np.float64, Int(7), np.float32(14)), scipy.signal.windows.kaiser(7, 14))
    # SciPy overflows here.
    check(mc.kaiser(np.float64, Int(7), 1e6), np.float64([0, 0, 0, 1, 0, 0, 0]))


def test_frequencies():
    for n in SIZES[1:]:
        check(mc.fftfreq(np.float64, Int(n), spacing=0.3), np.fft.fftfreq(n, 0.3), rtol=0)
        check(mc.rfftfreq(np.float32, Int(n)), np.fft.rfftfreq(n).astype(np.float32), rtol=0)


def test_linspace_and_logspace():
    for n in (0, 1, 7, 263):
        for endpoint in (True, False):
            check(
                mc.linspace(np.float64, -1, 2.5, Int(n), endpoint=endpoint),
                np.linspace(-1, 2.5, n, endpoint),
                rtol=0,
            )
            check(
                mc.logspace(np.float64, -1, 2.5, Int(n), endpoint=endpoint),
                np.logspace(-1, 2.5, n, endpoint),
                atol=0,
            )
    check(
        mc.logspace(np.int32, 0, 20, Int(21), base=2),
        np.logspace(0, 20, 21, base=2, dtype=np.int32),
    )
    check(mc.logspace(np.int64, 0, 15, Int(16)), np.logspace(0, 15, 16, dtype=np.int64))


def test_indices_and_eye():
    for shape in ((), (5,), (3, 0), (5, 6, 7)):
        check(mc.indices(np.int64, shape), np.indices(shape))
    for k in (-9, -2, 0, 3):
        check(mc.eye(np.float32, (6, 9), k=k), np.eye(6, 9, k, np.float32))


@pytest.mark.parametrize("method", ["linear", "quadratic", "logarithmic", "hyperbolic"])
def test_chirp(method):
    t = np.linspace(0, 3, 263)
    for f0, f1 in ((2.0, 30.0), (-9.0, -0.5), (4.0, 4.0)):
        expected = scipy.signal.chirp(t, f0, 2, f1, method, 40)
        check(mc.chirp(np.float64, t, f0, 2, f1, method=method, phi=40), expected, atol=1e-10)


def test_a_long_chirp_keeps_its_phase():
    t = sample(np.float32, 3, 64, low=900, high=1000, step=2)
    f1 = np.float32([[100], [200], [300]])
    expected = [
        scipy.signal.chirp(t[i].astype(float), 5, 1000, float(f1[i, 0]), complex=True)
        for i in range(3)
    ]
    check(mc.chirp(np.complex64, t, 5, 1000, f1), np.complex64(expected), atol=1e-6)


def test_errors():
    t = np.zeros(3)
    for status, text, build in [
        (mc.ERROR_SHAPE, "negative", lambda: mc.hann(np.float32, Int(-1))),
        (mc.ERROR_DTYPE, "not i32", lambda: mc.hamming(np.int32, Int(4))),
        (mc.ERROR_VALUE, "real scalar", lambda: mc.kaiser(np.float32, Int(4), t)),
        (mc.ERROR_SHAPE, "no bins", lambda: mc.fftfreq(np.float32, Int(0))),
        (mc.ERROR_VALUE, "MC_SPACING", lambda: mc.rfftfreq(np.float32, Int(4), spacing=0)),
        (mc.ERROR_SHAPE, "scalars", lambda: mc.logspace(np.float32, t, 1, Int(4))),
        (mc.ERROR_SHAPE, "negative", lambda: mc.indices(np.int32, (2, -1))),
        (mc.ERROR_LIMIT, "16", lambda: mc.indices(np.int32, (1,) * 16)),
        (mc.ERROR_VALUE, "t1 is 0", lambda: mc.chirp(np.float32, t, 1, 0, 2)),
        (
            mc.ERROR_VALUE,
            "one sign",
            lambda: mc.chirp(np.float32, t, -1, 1, 2, method="logarithmic"),
        ),
        (mc.ERROR_VALUE, "not be 0", lambda: mc.chirp(np.float32, t, 0, 1, 2, method="hyperbolic")),
        (mc.ERROR_OPTION, "MC_DIRECT", lambda: mc.chirp(np.float32, t, 0, 1, 2, method="direct")),
        (mc.ERROR_DTYPE, "are real", lambda: mc.chirp(np.float32, t, 1j, 1, 2)),
    ]:
        with raises(status, text):
            build()

import numpy as np
import pytest
from harness import INEXACT, Int, check, mc, raises, sample, variants
from scipy import signal


def firwin(count, cutoff, dtype=np.float64, **options):
    return mc.firwin(np.asarray(cutoff, float), dtype, Int(count), **options)


@pytest.mark.parametrize(
    ("count", "cutoff", "options"),
    [
        (40, 0.3, {}),
        (1, 0.3, {}),
        (41, 300, {"pass_zero": 0, "fs": 1000.0}),
        (40, [0.1, 0.3], {"pass_zero": 0}),
        (41, [0.1, 0.2, 0.4, 0.5], {"scale": 0}),
        (40, 0.3, {"width": 0.2}),
        (40, 0.3, {"width": 0.1}),
        (40, 0.3, {"width": 0.01}),
    ],
)
def test_firwin(count, cutoff, options):
    theirs = options | {"pass_zero": bool(options.get("pass_zero", 1))}
    check(firwin(count, cutoff, **options), signal.firwin(count, cutoff, **theirs))


def test_firwin_under_a_window():
    found = firwin(33, 0.25, np.float32, window=signal.windows.blackman(33))
    check(found, signal.firwin(33, 0.25, window="blackman"), dtype=np.float32)


def test_firwin_errors():
    with raises(mc.ERROR_VALUE, "an odd number of taps"):
        firwin(40, 0.3, pass_zero=0)
    with raises(mc.ERROR_VALUE, "number 1 does not"):
        firwin(40, 1.0).numpy()
    with raises(mc.ERROR_VALUE, "number 2 does not"):
        firwin(40, [0.3, 0.3], pass_zero=0).numpy()
    with raises(mc.ERROR_SHAPE, "the window must have shape [40]"):
        firwin(40, 0.3, window=np.ones(41))
    with raises(mc.ERROR_SHAPE, "1 tap or more"):
        firwin(0, 0.3)
    with raises(mc.ERROR_DTYPE, "i32"):
        firwin(40, 0.3, np.int32)


@variants(INEXACT)
def test_upfirdn(variant):
    h, x = variant.single(37), variant.sample(263)
    check(mc.upfirdn(h, x, up=7, down=5), signal.upfirdn(h, x, 7, 5))


def test_upfirdn_at_every_kind_of_rate():
    h, x = sample(np.float64, 37), sample(np.float64, 263)
    for up, down in [(1, 6), (6, 1), (14, 10), (50, 7), (7, 2000)]:
        check(mc.upfirdn(h, x, up=up, down=down), signal.upfirdn(h, x, up, down))
    check(mc.upfirdn(h, x[:1], up=2), h * x[0])
    check(mc.upfirdn(h, x[:0], up=2), x[:0])


def test_boundaries():
    h, x = sample(np.float64, 37), sample(np.float64, 263)
    check(mc.upfirdn(h, x, up=7, down=5, fill=3), signal.upfirdn(h, x, 7, 5, cval=3))
    found = mc.resample_poly(x, Int(7), Int(5), mc.EDGE, window=h)
    check(found, signal.resample_poly(x, 7, 5, window=h, padtype="edge"))


def test_resample_poly():
    for n in (64, 263):
        x = sample(np.float32, n)
        check(mc.resample_poly(x, Int(14), Int(10)), signal.resample_poly(x, 14, 10))
    check(mc.resample_poly(x, Int(3), Int(3)), x)
    x = sample(np.int16, 100)
    check(mc.resample_poly(x, Int(6), Int(1)), signal.resample_poly(x, 6, 1))


def test_resample_poly_with_given_taps_along_the_first_axis():
    x = sample(np.complex64, 50, 60, step=2)
    h = sample(np.float32, 40)
    check(mc.resample_poly(x, Int(5), Int(7), window=h), signal.resample_poly(x, 5, 7, window=h))


def mix_filter_and_decimate(x, h, channels, decimation):
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, -x.shape[-1] % decimation)])
    turns = np.outer(np.arange(x.shape[-1]) - (decimation - 1), np.arange(channels)) % channels
    mixed = x[..., None] * np.exp(-2j * np.pi * turns / channels)
    return signal.lfilter(h, 1, mixed, axis=-2)[..., decimation - 1 :: decimation, :]


@variants(INEXACT)
def test_channelize_poly(variant):
    x, h = variant.sample(263), variant.single(61)
    found = mc.channelize_poly(x, h, Int(10), Int(7))
    check(found, mix_filter_and_decimate(x, h, 10, 7), dtype=np.result_type(x, np.complex64))


def test_channelize_poly_at_every_kind_of_rate():
    x, h = sample(np.complex128, 263), sample(np.float64, 61)
    for channels, decimation in [(10, 10), (10, 25), (1, 300)]:
        found = mc.channelize_poly(x, h, Int(channels), Int(decimation))
        check(found, mix_filter_and_decimate(x, h, channels, decimation))
    x = sample(np.complex128, 90, 3)
    found = mc.channelize_poly(x, h, Int(10), Int(10), axis=0)
    check(found, mix_filter_and_decimate(x.T, h, 10, 10).swapaxes(0, 1))
    check(mc.channelize_poly(x[:, :0], h, Int(8), Int(8)), np.zeros((90, 0, 8), complex))


def test_errors():
    x = sample(np.float32, 9)
    with raises(mc.ERROR_LIMIT, "limit is 16"):
        mc.channelize_poly(x.reshape(*[1] * 15, 9), x, Int(2), Int(2))
    with raises(mc.ERROR_VALUE, "down must be from 1"):
        mc.upfirdn(x, x, down=0)
    with raises(mc.ERROR_VALUE, "up must be from 1"):
        mc.resample_poly(x, Int(-2), Int(1))
    with raises(mc.ERROR_OPTION, "MC_UP(n)"):
        mc.upfirdn(x, x, Int(2))
    with raises(mc.ERROR_SHAPE, "h must be a vector"):
        mc.channelize_poly(x, x.reshape(3, 3), Int(2), Int(2))
    with raises(mc.ERROR_VALUE, "the number of channels"):
        mc.channelize_poly(x, x, Int(0), Int(2))

import numpy as np
import pytest
from harness import EDGE_SIZES, INEXACT, Int, check, mc, raises, sample, variants
from scipy import signal

# On CUDA this is cut into chunks with a ragged end, whose states cross two levels.
LONG = 1500


def lfilter_with_state(*arguments, **options):
    return mc.results(mc.lfilter_with_state(*arguments, **options), 2)


def sosfilt_with_state(*arguments, **options):
    return mc.results(mc.sosfilt_with_state(*arguments, **options), 2)


def denominator(order, dtype=np.float64):
    """Any a[0], and feedback too weak to be unstable."""
    a = sample(dtype, order + 1) / order
    a[0] = 1.75
    return a


def sections(count, dtype=np.float64):
    sos = (sample(dtype, count, 6) / 3).astype(dtype)
    sos[:, [0, 3]] = 1
    return sos


@variants(INEXACT)
def test_lfilter(variant):
    b, a = variant.single(2), denominator(2, variant.dtype)
    for n in (*EDGE_SIZES[1:], LONG):
        x, zi = variant.sample(n), variant.sample(2)
        check(lfilter_with_state(b, a, x, zi), signal.lfilter(b, a, x, zi=zi))
    check(mc.lfilter(b, a, x), signal.lfilter(b, a, x))


@variants(INEXACT)
def test_sosfilt(variant):
    sos = sections(3, variant.dtype)
    for n in (*EDGE_SIZES[1:], LONG):
        x, zi = variant.sample(n), variant.single(3, *variant.batch, 2)
        check(sosfilt_with_state(sos, x, zi), signal.sosfilt(sos, x, zi=zi))
    check(mc.sosfilt(sos, x), signal.sosfilt(sos, x))


def test_every_order():
    x = sample(np.float64, 3, 600)
    for taps, order in [*((k + 1, k) for k in range(1, 10)), (6, 2), (1, 20), (5, 150), (40, 2)]:
        b, a = sample(np.float64, taps), denominator(order)
        zi = sample(np.float64, 3, max(taps - 1, order))
        check(lfilter_with_state(b, a, x, zi), signal.lfilter(b, a, x, zi=zi))


def test_every_count_of_sections():
    x = sample(np.float64, 3, 600)
    for count in (1, 2, 4, 5, 11):
        sos, zi = sections(count), sample(np.float64, count, 3, 2)
        check(sosfilt_with_state(sos, x, zi), signal.sosfilt(sos, x, zi=zi))


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_real_sections_along_any_axis(dtype):
    sos = sections(3, np.float32)
    for shape, axis in [((600, 2, 19), 0), ((3, 530, 3), 1), ((5, 7, 130), 2), ((20, 1100), 0)]:
        x, zi = sample(dtype, *shape), sample(dtype, 3, *shape[:axis], 2, *shape[axis + 1 :])
        check(sosfilt_with_state(sos, x, zi, Int(axis)), signal.sosfilt(sos, x, axis, zi))


def test_without_feedback():
    b = sample(np.float64, 9)
    for n in (7, 263):
        x, zi = sample(np.float64, n, 5), sample(np.float64, 8, 5)
        check(lfilter_with_state(b, 2, x, zi, axis=0), signal.lfilter(b, 2, x, 0, zi))
    check(mc.lfilter(b, 2, x, mc.BY_FFT, axis=0), signal.lfilter(b, 2, x, 0))
    check(mc.lfilter(3, 2, x), x * 1.5)
    x[100] = np.nan
    check(mc.lfilter(b, 2, x, axis=0), signal.lfilter(b, 2, x, 0))


def test_an_empty_block_keeps_the_state():
    zi, x = sample(np.float64, 3, 2), np.zeros((3, 0))
    check(lfilter_with_state(np.ones(3), denominator(2), x, zi), (x, zi))
    check(lfilter_with_state(np.ones(3), 1, x, zi), (x, zi))
    check(mc.sosfilt(sections(2), x.T), x.T)


def test_dtypes():
    b, a, x = np.array([1, 2], np.int32), np.array([4, 1], np.int32), sample(np.int32, 50)
    check(mc.lfilter(b, a, x), signal.lfilter(b, a, x * 1.0))
    halves = [each.astype(np.float16) for each in (b, a, x)]
    check(mc.lfilter(*halves), signal.lfilter(b, a, x * 1.0), dtype=np.float16)
    check(mc.lfilter(1j, a, x, zi=2), signal.lfilter([1j], a, x, zi=[2])[0])


def test_blocks_in_place_equal_one_run():
    sos, x, state = sections(3), sample(np.float64, 3, 2000), np.zeros((3, 3, 2))
    expected = signal.sosfilt(sos, x, zi=state)
    for block in np.split(x, [1, 1, 300, 1400], axis=1):
        y, zf = sosfilt_with_state(sos, block, state)
        mc.run_all(mc.together([mc.assign(block, y), mc.assign(state, zf)]))
    check((x, state), expected)


def test_new_coefficients_and_lengths_compile_nothing():
    def smooth(weight, n):
        x = sample(np.float64, n)
        a = mc.mul(np.array([1.0, 0.5, 0.25]), weight)
        check(mc.lfilter(weight, a, x), signal.lfilter(1, [1, 0.5, 0.25], x))

    smooth(0.25, 700)
    before = mc.stats().compilations
    smooth(3.0, 1300)
    assert mc.stats().compilations == before


@pytest.mark.parametrize(
    ("design", "dtype"),
    [
        (signal.butter(2, 1e-4), np.float64),
        (signal.butter(4, 0.002), np.float64),
        (signal.butter(8, 0.02), np.float64),
        (signal.cheby1(7, 1, 0.02, "high"), np.float64),
        (signal.ellip(4, 1, 60, [0.2, 0.205], "band"), np.float64),
        (signal.butter(16, 0.12), np.float64),
        (signal.butter(2, 0.003), np.float32),
        ((signal.butter(24, 0.002, output="sos"),), np.float64),
        ((signal.ellip(4, 1, 80, [0.1, 0.101], "band", output="sos"),), np.float32),
    ],
)
def test_ill_conditioned_filters_are_as_accurate_as_scipy(design, dtype):
    name = "lfilter" if len(design) == 2 else "sosfilt"
    operands = [each.astype(dtype) for each in (*design, sample(dtype, 20000, low=0))]
    exact = getattr(signal, name)(*[each.astype(np.longdouble) for each in operands])
    error = np.abs(getattr(signal, name)(*operands) - exact).max()
    assert error < 1e-2 * np.abs(exact).max()
    check(getattr(mc, name)(*operands), exact, dtype=dtype, rtol=0, atol=float(5 * error))


@pytest.mark.parametrize("pole", [1, 1.002, 1.3, 1e6])
def test_unstable_filters(pole):
    b, a, x = np.array([1.0, 0.5]), np.array([1.0, -pole]), sample(np.float64, 20000, low=0)
    x[:9000] = 0
    found, expected = mc.lfilter(b, a, x).numpy(), signal.lfilter(b, a, x)
    finite = np.isfinite(expected)
    check(np.isfinite(found), finite)
    check(found[finite], expected[finite], rtol=1e-12, atol=0)


def test_nan_spreads_only_forwards_in_its_channel():
    sos, x = sections(3), sample(np.float64, 3, LONG)
    x[0, 777] = x[2, -1] = np.nan
    check(mc.sosfilt(sos, x), signal.sosfilt(sos, x))


def test_settled_states():
    b, a = signal.butter(5, 0.25)
    check(mc.lfilter_zi(2 * b, 2 * a), signal.lfilter_zi(b, a), rtol=1e-12)
    b = sample(np.complex64, 8)
    check(mc.lfilter_zi(b, 1), signal.lfilter_zi(b, [1]), dtype=np.complex64)
    sos = sections(5)
    check(mc.sosfilt_zi(sos), signal.sosfilt_zi(sos))
    with raises(mc.ERROR_VALUE, "has a pole at 1"):
        mc.lfilter_zi(np.ones(6), np.array([1.0, 0, 0, 0, 0, -1])).numpy()


def test_errors():
    x, sos = sample(np.float64, 3, 7), sections(3)
    with raises(mc.ERROR_VALUE, "a[0] is 0"):
        mc.lfilter(np.ones(3), np.array([0.0, 1, 1]), x).numpy()
    sos[1, 3] = 0
    with raises(mc.ERROR_VALUE, "a0 is 0 in the filter's section 2"):
        mc.sosfilt(sos, x).numpy()
    with raises(mc.ERROR_SHAPE, "the state must have shape [3, 3, 2], and has [3, 2]"):
        mc.sosfilt(sos, x, zi=np.zeros((3, 2)))
    with raises(mc.ERROR_SHAPE, "rows of 6"):
        mc.sosfilt(x, x)
    with raises(mc.ERROR_SHAPE, "b must be a vector"):
        mc.lfilter(x, 1, x)
    with raises(mc.ERROR_SHAPE, "a must be a vector that is not empty"):
        mc.lfilter(1, np.zeros(0), x)
    with raises(mc.ERROR_LIMIT, "limit is 16"):
        mc.sosfilt(sos, x.reshape(*[1] * 15, 21))
    with raises(mc.ERROR_AXIS, "axis 2"):
        mc.lfilter(1, 1, x, Int(2))

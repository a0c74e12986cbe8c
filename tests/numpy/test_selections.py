"""The functions whose result's size depends on the data."""

import numpy as np
import pytest
from harness import check, mc, raises, sample, variants
from scipy import signal

DTYPES = (np.float32, np.complex64, np.int32)
# Each call runs several kernels, and the smallest sizes have their own.
SIZES = (0, 1, 263)


def coarse(variant, n):
    x = variant.sample(n)
    x[...] = np.round(x * 2)
    return x


@variants(DTYPES)
def test_nonzero(variant):
    for n in SIZES:
        x = coarse(variant, n)
        check(mc.flatnonzero(x), np.flatnonzero(x))
        check(mc.nonzero(x), np.array(np.nonzero(x)))


def test_all_or_none_are_nonzero():
    for x in (np.zeros(300, np.float32), np.full(300, np.nan, np.float32), np.float32(2)):
        check(mc.flatnonzero(x), np.flatnonzero(x))


def check_unique(x):
    check(mc.unique(x), np.unique(x), rtol=0)
    check(mc.unique_counts(x), np.unique_counts(x), rtol=0)
    check(mc.unique_inverse(x), np.unique_inverse(x), rtol=0)


@variants(DTYPES)
def test_unique(variant):
    for n in SIZES:
        check_unique(coarse(variant, n))


def test_unique_nans_and_zeros():
    x = np.float32([np.nan, 0, -0.0, 3, np.nan, 3, -np.inf])
    check(mc.unique(x), np.unique(x), rtol=0)
    check(mc.unique_counts(x), np.unique_counts(x), rtol=0)
    check(mc.unique_inverse(x), (np.unique_counts(x).values, [3, 1, 1, 2, 4, 2, 0]), rtol=0)


def check_peaks(x, **conditions):
    check(mc.find_peaks(x, **conditions), signal.find_peaks(x, **conditions)[0])


@variants((np.float32, np.int32))
def test_peaks_and_plateaus(variant):
    for n in SIZES:
        x = variant.single(n)
        x[...] = np.round(x)
        check_peaks(x)


CONDITIONS = [
    {"height": 3},
    {"height": 1e9, "distance": 2, "width": 1},
    {"threshold": 0.4},
    {"distance": 7.5},
    {"distance": 900},
    {"prominence": 2},
    {"prominence": 15},
    {"width": 2.5},
    {"width": 60},
    {"height": -9, "threshold": 0.1, "distance": 9, "prominence": 1, "width": 1.5},
]


@pytest.mark.filterwarnings("ignore:some peaks have a width of 0")
@pytest.mark.parametrize("conditions", CONDITIONS, ids=str)
def test_conditions(conditions):
    x = np.cumsum(sample(np.float64, 5003))
    check_peaks(x, **conditions)
    x[[700, 701, 3000]], x[4000], x[4500] = np.nan, np.inf, -np.inf
    check_peaks(x, **conditions)


def test_a_long_run_of_falling_peaks():
    """Whether one is kept depends on all those before it."""
    at = np.arange(4000)
    x = np.sin(at * 1.3) * 0.01 + np.exp(-at / 2000)
    for each in (x, x[::-1].copy()):
        check_peaks(each, distance=12)
        check_peaks(each, prominence=0.017)


def test_the_later_of_equal_peaks_is_kept():
    check(mc.find_peaks(np.arange(41.0) % 2, distance=3), np.arange(3, 40, 4))


def test_only_counts_are_read_back():
    x = mc.eval(sample(np.float64, 3000))
    before = mc.stats().bytes_transferred
    mc.find_peaks(x, height=0, distance=5, prominence=0.5)
    mc.flatnonzero(x)
    assert mc.stats().bytes_transferred - before <= 5 * 8


def test_errors():
    x = sample(np.float64, 3, 4)
    with raises(mc.ERROR_SHAPE, "no axes"):
        mc.nonzero(1)
    with raises(mc.ERROR_SHAPE, "must be a vector, and is [3, 4]"):
        mc.find_peaks(x)
    with raises(mc.ERROR_DTYPE, "no order"):
        mc.find_peaks(x[0] * 1j)
    with raises(mc.ERROR_OPTION, "at least 1, and is 0.5"):
        mc.find_peaks(x[0], distance=0.5)
    with raises(mc.ERROR_OPTION, "does not take MC_AXIS"):
        mc.find_peaks(x[0], axis=0)
    with raises(mc.ERROR_INDEX, "index 12"):
        mc.unique_counts(mc.take(x, np.array([1, 12])))

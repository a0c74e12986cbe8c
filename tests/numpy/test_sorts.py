"""Sorts, medians and quantiles."""

import numpy as np
import pytest
from harness import ALL, EDGE_SIZES, Int, check, mc, raises, sample, variants


def check_sorts(x, axis=-1):
    order = np.argsort(x, axis, kind="stable")
    check(mc.argsort(x, axis=axis), order)
    # The bytes show the order of zeros and of NaNs.
    assert mc.sort(x, Int(axis)).numpy().tobytes() == np.take_along_axis(x, order, axis).tobytes()


def check_descending(x):
    order = np.argsort(-x if x.dtype.kind in "fc" else ~x, kind="stable")
    check(mc.argsort(x, descending=True), order)
    assert mc.sort(x, descending=True).numpy().tobytes() == x[order].tobytes()


@variants(ALL)
def test_sort(variant):
    for n in EDGE_SIZES:
        x = variant.sample(n)
        check(mc.sort(x), np.sort(x), rtol=0)
        check(mc.argsort(x), np.argsort(x, kind="stable"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_length_of_a_network(dtype):
    for n in [*range(2, 70), 127, 128, 129, 191, 192, 193, 2047, 2048, 2049]:
        check_sorts(sample(dtype, 2, n))


@pytest.mark.parametrize("shape", [(70_001,), (3, 4100), (700, 3), (11, 300)], ids=str)
def test_long_and_short_rows(shape):
    check_sorts(sample(np.float32, *shape))
    check_sorts(np.round(sample(np.float64, *shape), 1))


def test_other_axes():
    x = sample(np.float32, 40, 3, 50)
    check_sorts(x, 0)
    check_sorts(x, 1)


def test_patterns():
    ramp = np.arange(5000, dtype=np.int32)
    top = np.iinfo(np.int32).max
    rows = [ramp, -ramp, ramp * 0, ramp * 0 + top, top - ramp % 2, ramp % 312, abs(ramp - 2500)]
    check_sorts(np.array(rows))


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
def test_zeros_infinities_and_nans(dtype):
    limits = np.finfo(dtype)
    parts = [0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, -np.nan, limits.smallest_subnormal]
    parts = np.array([*parts, limits.min], limits.dtype)
    x = parts[sample(np.int64, 5000, low=0, high=len(parts))].view(dtype)
    check_sorts(x)
    check_descending(x)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64, np.int8])
def test_all_the_bits_of_an_integer(dtype):
    """Values near each end differ only in bits that do not fit beside a position."""
    limits = np.iinfo(dtype)
    near = sample(dtype, 1000, low=0, high=100)
    x = np.stack([limits.max - near, limits.min + near, near], axis=1).ravel()
    check_sorts(x)
    check_descending(x)


def test_ties_in_a_row_that_threads_share():
    x = sample(np.int64, 66_000, high=40) + (sample(np.int64, 66_000, low=-1, high=2) << 62)
    check(mc.argsort(x), np.argsort(x, kind="stable"))


@pytest.mark.parametrize("dtype", [np.bool_, np.float16])
def test_narrow_dtypes(dtype):
    check_sorts(sample(dtype, 300))


@variants(ALL)
def test_median(variant):
    for n in EDGE_SIZES[1:]:
        x = variant.sample(n)
        check(mc.median(x, axis=-1), np.median(x, -1))


@variants((np.float32, np.float64, np.int32))
def test_percentile(variant):
    for n in EDGE_SIZES[1:]:
        x = variant.sample(n)
        check(mc.percentile(x, 37.5, Int(-1)), np.percentile(x, 37.5, -1))


@pytest.mark.parametrize("method", ["linear", "lower", "higher", "nearest", "midpoint"])
def test_methods(method):
    q = np.linspace(0, 1, 41)
    x = sample(np.int32, 21, 6, high=1000)
    check(mc.quantile(x, q, axis=0, method=method), np.quantile(x, q, 0, method=method))


def test_axes():
    x, q = sample(np.float32, 4, 5, 6), np.array([10.0, 50.0])
    for axis, keepdims in ((None, False), ((0, 2), True), ((), False)):
        options = {"axis": axis, "keepdims": keepdims}
        check(mc.median(x, **options), np.median(x, **options))
        check(mc.percentile(x, q, **options), np.percentile(x, q, **options), rtol=1e-6)


def test_nans_and_infinities():
    x = np.array([[1, np.nan, 2, 3], [1, 2, np.inf, np.inf], [4, 1, 3, 2]])
    check(mc.median(x, axis=1), [np.nan, np.inf, 2.5])
    expected = [[np.nan, 1, 1], [np.nan, np.inf, 2.5], [np.nan, np.inf, 4]]
    check(mc.quantile(x, np.array([0, 0.5, 1]), axis=1), expected)


def test_empty_and_half():
    check(mc.median(np.zeros((2, 0)), axis=1), [np.nan, np.nan])
    check(mc.quantile(np.zeros((0, 2)), 0.5, axis=1), np.zeros(0))
    check(mc.quantile(np.zeros(3), np.zeros(0)), np.zeros(0))
    check(mc.median(np.float16([60000, 50016])), np.float16(55008))


def test_errors():
    x = sample(np.float64, 5)
    with raises(mc.ERROR_AXIS, "rank 0"):
        mc.sort(1.0)
    with raises(mc.ERROR_OPTION, "twice"):
        mc.sort(x, Int(0), axis=0)
    with raises(mc.ERROR_VALUE, "from 0 to 1, and is 50"):
        mc.quantile(x, 50)
    with raises(mc.ERROR_VALUE, "q number 2 is not from 0 to 100"):
        mc.percentile(x, np.array([5, np.nan])).numpy()
    with raises(mc.ERROR_DTYPE, "no order"):
        mc.quantile(x * 1j, 0.5)
    with raises(mc.ERROR_SHAPE, "empty"):
        mc.quantile(x[:0], 0.5)
    with raises(mc.ERROR_OPTION, "MC_QUADRATIC"):
        mc.quantile(x, 0.5, method="quadratic")

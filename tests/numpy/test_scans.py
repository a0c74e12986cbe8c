"""Running totals, differences and searches of sorted rows."""

import numpy as np
import pytest
from harness import ALL, EDGE_SIZES, Int, check, mc, raises, sample, variants


def wide(x):
    return x.astype(np.promote_types(x.dtype, np.float64)) if x.dtype.kind in "fc" else x


@variants(ALL)
def test_sums_and_products(variant):
    for n in EDGE_SIZES:
        x = variant.sample(n)
        check(mc.cumsum(x, axis=-1), np.cumsum(wide(x), -1), dtype=np.cumsum(x).dtype)
        check(mc.cumprod(x, Int(-1)), np.cumprod(wide(x), -1), dtype=np.cumprod(x).dtype)


# Long rows, short rows, and narrow and wide columns, with and without an axis that workers share.
SHAPES = [(1, 140_001, 1), (700, 3, 1), (3, 5000, 1), (2, 23_000, 3), (1, 3100, 45), (3, 20, 530)]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_axis_of_every_shape(shape):
    x = sample(np.int64, *shape)
    check(mc.cumsum(x, axis=1), np.cumsum(x, 1))
    walk = np.cumsum(x, 1).astype(np.float32)
    check(mc.cummax(walk, axis=1), np.maximum.accumulate(walk, 1), rtol=0)


def test_no_axis_flattens():
    x = sample(np.float32, 3, 4)
    check(mc.cumsum(x.T), np.cumsum(x.T))
    check(mc.cumsum(np.float32(3)), np.cumsum(np.float32(3)))


@pytest.mark.parametrize("dtype", [np.bool_, np.uint8, np.float16])
def test_narrow_sums_are_widened(dtype):
    x = np.ones(3000, dtype)
    check(mc.cumsum(x), np.arange(1, 3001).astype(np.cumsum(x).dtype), rtol=0)


def test_a_sum_does_not_stall():
    x = np.ones(9000, np.float32)
    x[0] = 2**24
    check(mc.cumsum(x), np.cumsum(wide(x)).astype(np.float32), rtol=0)


def test_signed_zeros_and_infinities_in_a_sum():
    x = np.array([-0.0, -0.0, 0.0, np.inf, 1, -np.inf, 1], np.float32)
    with np.errstate(invalid="ignore"):
        check(mc.cumsum(x), np.cumsum(x))
    assert list(np.signbit(mc.cumsum(x).numpy()[:3])) == [True, True, False]


def test_a_stretch_of_a_product_may_be_out_of_range():
    x = np.full(6000, 4.0)
    x[0] = 0
    check(mc.cumprod(x), np.zeros(6000), rtol=0)
    x = np.ones(6000)
    x[[5, 3000, 3001, 3002, 5000]] = 2.0**-1060, 2.0**1000, 2.0**1000, 3, 2.0**-1000
    check(mc.cumprod(x), np.cumprod(x), rtol=0)
    x = np.full(6000, -0.5)
    check(mc.cumprod(x), np.cumprod(x), rtol=0)


@pytest.mark.parametrize("dtype", [np.float64, np.int8, np.uint32, np.uint64])
def test_extremes(dtype):
    x = sample(dtype, 2, 300)
    if dtype == np.float64:
        x[0, 0], x[1, 0], x[1, 200] = -np.inf, np.inf, np.nan
    else:
        x[:, 0] = np.iinfo(dtype).min, np.iinfo(dtype).max
    check(mc.cummax(x, axis=1), np.maximum.accumulate(x, 1), rtol=0)
    check(mc.cummin(x, axis=1), np.minimum.accumulate(x, 1), rtol=0)


@variants(ALL)
def test_diff(variant):
    for n in EDGE_SIZES:
        x = variant.sample(n)
        check(mc.diff(x), np.diff(x), rtol=0)


def test_diff_options():
    x = sample(np.float32, 40, 9)
    for n in (0, 3, 40, 41):
        check(mc.diff(x, n=n, axis=0), np.diff(x, n, 0), rtol=0)
    check(mc.diff(x > 0), np.diff(x > 0))


@variants(ALL)
def test_searchsorted(variant):
    for n in EDGE_SIZES:
        rows = variant.single(n)
        rows[...] = np.sort(np.round(rows * 3))
        values = variant.sample(37)
        values[...] = np.round(values * 4)
        for side in ("left", "right"):
            check(mc.searchsorted(rows, values, side=side), np.searchsorted(rows, values, side))


def test_searchsorted_orders_nans_last():
    parts = [-np.inf, -0.0, 0.0, 1, np.inf, np.nan]
    for x in (np.array(parts), np.array([complex(a, b) for a in parts for b in parts])):
        for side in ("left", "right"):
            check(mc.searchsorted(np.sort(x), x, side=side), np.searchsorted(np.sort(x), x, side))


def test_searchsorted_promotes():
    rows = np.array([1, 2, 100], np.int8)
    for value in (2, 2.5, 1000, -1000):
        check(mc.searchsorted(rows, value), np.searchsorted(rows, value))
    rows = np.array([1, 2**63 + 1, 2**63 + 2], np.uint64)
    check(mc.searchsorted(rows, rows), np.arange(3))


def test_searchsorted_batches():
    rows, values = np.sort(sample(np.float32, 3, 50)), sample(np.float32, 2, 1, 21)
    expected = [[np.searchsorted(row, some[0]) for row in rows] for some in values]
    check(mc.searchsorted(rows, values), expected)
    check(mc.searchsorted(rows, 0), [np.searchsorted(row, 0) for row in rows])


def test_errors():
    x = sample(np.float32, 3, 4)
    with raises(mc.ERROR_DTYPE, "no order"):
        mc.cummax(x * 1j)
    with raises(mc.ERROR_AXIS, "axis 2"):
        mc.cumsum(x, axis=2)
    with raises(mc.ERROR_OPTION, "MC_N(n)"):
        mc.diff(x, Int(2))
    with raises(mc.ERROR_OPTION, "negative"):
        mc.diff(x, n=-1)
    with raises(mc.ERROR_SHAPE, "needs an axis"):
        mc.searchsorted(1.0, x)
    with raises(mc.ERROR_SHAPE, "cannot broadcast the rows [3, 4] with the values [4, 3]"):
        mc.searchsorted(x, x.T)

"""The core functions, through each kind of call that the harness has."""

import numpy as np
import pytest
import scipy.special
from harness import EDGE_SIZES, INEXACT, Int, check, mc, raises, sample, variants


@variants(INEXACT)
def test_sum_along_the_last_axis(variant):
    for n in EDGE_SIZES:
        x = variant.sample(n, low=0)
        check(mc.sum(x, axis=-1, keepdims=True), x.sum(axis=-1, keepdims=True))


def test_fft_of_a_given_length():
    x = sample(np.complex64, 3, 20)
    check(mc.fft(x, n=32), np.fft.fft(x, n=32))


def test_normcdf():
    x = sample(np.float32, 100, low=-5, high=5)
    check(mc.normcdf(x), scipy.special.ndtr(x), atol=0)


def test_positional_parameters():
    x = sample(np.int32, 4, 5, step=-2)
    check(mc.add(mc.index(x, Int(0), Int(-1)), 2), x[-1] + 2)
    assert mc.slice(x, (0, 1), (mc.END, mc.DROP), step=(2, 1)).shape == x[::2, 1].shape
    assert mc.sum(x, axis=(0, 1), keepdims=False).shape == ()
    assert mc.cast(x, np.float16).dtype == np.float16
    assert mc.random(np.float32, (2, 3), mc.NORMAL, seed=1).shape == (2, 3)


def test_options_with_reals():
    x = sample(np.float32, 100)
    check(mc.isclose(x, 0.5, rtol=0, atol=0.25), np.isclose(x, 0.5, rtol=0, atol=0.25))


def test_a_statement_writes_its_array_in_one_kernel():
    x = sample(np.float32, 100)
    expected = np.where(x < 0, x * 2, x)
    before = mc.stats().kernels
    mc.run_all(mc.if_(mc.lt(x, 0), mc.mul_assign(x, 2)))
    assert mc.stats().kernels == before + 1
    check(x, expected, rtol=0)


def test_errors_name_their_cause():
    x = sample(np.float32, 10, 20)
    with raises(mc.ERROR_SHAPE, "cannot broadcast [10, 20] with [10]"):
        mc.add(x, x[:, 0])
    x.flags.writeable = False
    with raises(mc.ERROR_DESTINATION, "read-only"):
        mc.run(x, 1)


@pytest.mark.parametrize(
    "wrong",
    [
        np.float64([1, 2]),
        np.float32([[1, 2]]),
        np.float32([1, 2.0001]),
        np.float32([1, np.nan]),
        np.float32([1, np.inf]),
    ],
)
def test_check_sees_a_difference(wrong):
    right = np.float32([1, 2])
    for found, expected in ((right, wrong), (wrong, right)):
        with pytest.raises(pytest.fail.Exception, match="should be"):
            check(found, expected)

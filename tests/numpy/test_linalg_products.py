"""dot and the other products that are composed from contractions, against NumPy."""

import numpy as np
import pytest
from harness import ALL, check, mc, raises, sample, variants


@variants(ALL)
def test_vector_products(variant):
    a, b = variant.sample(7), variant.single(7)
    check(mc.dot(a, b), np.dot(a, b), atol=1e-5)
    check(mc.vdot(a, a), np.vdot(a, a))
    check(mc.outer(a, b), np.outer(a, b))
    a, b = variant.sample(3), variant.single(3)
    check(mc.cross(a, b), np.cross(a, b))


@pytest.mark.parametrize(
    "shapes", [((), (5,)), ((6, 5), (5, 7)), ((2, 6, 5), (3, 5, 7)), ((6, 0), (0, 7)), ((1,), (1,))]
)
def test_dot_and_kron_of_any_ranks(shapes):
    a, b = (sample(np.float64, *shape) for shape in shapes)
    check(mc.dot(a, b), np.dot(a, b))
    check(mc.kron(a, b), np.kron(a, b))


def test_kron_of_other_dtypes():
    a, b = sample(np.complex64, 2, 1, 3, step=2), sample(np.int8, 4, 2)
    check(mc.kron(a, b), np.kron(a, b))
    check(mc.kron(b > 0, b < 0), np.kron(b > 0, b < 0))


def test_axes():
    a, b = sample(np.complex128, 3, 5, 6), sample(np.complex128, 3, 6)
    check(mc.tensordot(a, b, (0, -1), (0, 1)), np.tensordot(a, b, ((0, -1), (0, 1))))
    check(mc.vecdot(a, b, axis=0), np.vecdot(a, b, axis=0))
    check(mc.vecdot(a, b[:1]), np.vecdot(a, b[:1]))
    check(mc.cross(a, b, axis=0), np.cross(a, b, axis=0))
    check(mc.cross(np.ones((0, 3)), np.ones(3)), np.ones((0, 3)))


def test_bad_arguments():
    a = np.ones((2, 3))
    for product in (lambda: mc.dot(a, a), lambda: mc.dot(a, np.ones(1)), lambda: mc.vdot(a, a[0])):
        with raises(mc.ERROR_SHAPE, "the summed sizes are"):
            product()
    with raises(mc.ERROR_SHAPE, "the vectors have 3 and 1 elements"):
        mc.vecdot(a, np.ones(1))
    with raises(mc.ERROR_SHAPE, "vectors of 3 elements"):
        mc.cross(a, a, axis=0)
    with raises(mc.ERROR_AXIS, "the lists have 2 and 1 axes"):
        mc.tensordot(a, a, (0, 1), (0,))
    with raises(mc.ERROR_SHAPE, "would have 18 axes"):
        mc.tensordot(np.ones((1,) * 9), np.ones((1,) * 9), (), ())

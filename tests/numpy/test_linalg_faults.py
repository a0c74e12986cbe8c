"""A matrix that cannot be used is reported and gives NaN. One that is only awkward is solved."""

import numpy as np
import pytest
import scipy.linalg
from harness import INEXACT, Int, check, mc, raises, sample

COUNTING = np.arange(1.0, 10).reshape(3, 3)


def failing(result, words):
    """The values that a run leaves, which must report those words."""
    out = np.zeros(result.shape, result.dtype)
    with raises(mc.ERROR_LINALG, words):
        mc.run(out, result)
        mc.sync()
    return out


def with_second(matrix):
    stack = np.stack([(k + 2) * np.eye(len(matrix)) for k in range(3)])
    stack[1] = matrix
    return stack


def check_second_fails(function, reference, matrix, words):
    stack = with_second(matrix)
    found = failing(function(stack), f"matrix 2 (counting from 1) {words}")
    assert np.isnan(found[1]).all()
    check(abs(found[::2]), abs(reference(stack[::2])))


@pytest.mark.parametrize("matrix", [np.zeros((3, 3)), np.ones((3, 3)), COUNTING, COUNTING / 10])
def test_a_singular_matrix_fails_alone(matrix):
    b = np.ones(3)
    check_second_fails(mc.inv, np.linalg.inv, matrix, "is singular")
    check_second_fails(
        lambda a: mc.solve(a, b), lambda a: np.linalg.solve(a, b), matrix, "is singular"
    )
    check(mc.det(with_second(matrix)), [8.0, 0, 64], atol=0)
    check(mc.results(mc.slogdet(matrix), 2), (0.0, -np.inf))


@pytest.mark.parametrize("dtype", INEXACT)
def test_matrices_that_are_singular_but_for_rounding(dtype):
    wide = np.promote_types(dtype, np.float64)
    for count, n in ((300, 5), (30, 37)):
        a = sample(wide, count, n, n - 1) @ sample(wide, count, n - 1, n)
        a *= 10 ** (6 * sample(np.float64, count, n, 1)) * 10 ** (
            6 * sample(np.float64, count, 1, n)
        )
        assert np.isnan(failing(mc.inv(a.astype(dtype)), "is singular")).all()
        gram = (a @ a.conj().mT).astype(dtype)
        assert np.isnan(failing(mc.cholesky(gram), "is not positive definite")).all()


def test_bad_scaling_is_not_singularity():
    n = 5
    plain = sample(np.float64, 50, n, n) + 3 * np.eye(n)
    rows, columns = (
        10 ** (60 * sample(np.float64, 50, n, 1)),
        10 ** (60 * sample(np.float64, 50, 1, n)),
    )
    found = mc.inv(rows * plain * columns).numpy()
    check(columns.mT * found * rows.mT, np.linalg.inv(plain), rtol=1e-9)
    gram = plain @ plain.mT
    check(mc.cholesky(rows * gram * rows.mT).numpy() / rows, np.linalg.cholesky(gram), rtol=1e-9)
    for a in (np.diag(10.0 ** np.arange(-200, 201, 100)), np.eye(n) + 1e20 * np.eye(n, k=1)):
        check(mc.inv(a), np.linalg.inv(a), atol=0)


def test_ill_conditioning_is_singularity_only_when_no_digit_is_left():
    check(mc.inv(scipy.linalg.hilbert(10)), scipy.linalg.invhilbert(10), rtol=1e-3)
    failing(mc.inv(scipy.linalg.hilbert(14)), "is singular")


@pytest.mark.parametrize("diagonal", [-1, 0, 1e-17])
def test_an_indefinite_matrix_fails_alone(diagonal):
    factor = np.array([[0.3, 0], [0.7, 0.1], [0.2, 0.9]])
    matrix = factor @ factor.T + np.diag([0, 0, diagonal])
    check_second_fails(mc.cholesky, np.linalg.cholesky, matrix, "is not positive definite")


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_matrix_that_is_not_finite_fails_alone(bad):
    matrix = np.eye(3)
    matrix[2, 1] = bad
    for function, reference in (
        (mc.inv, np.linalg.inv),
        (mc.cholesky, np.linalg.cholesky),
        (mc.svdvals, np.linalg.svdvals),
        (mc.eigvalsh, np.linalg.eigvalsh),
        (mc.pinv, np.linalg.pinv),
        (lambda a: mc.results(mc.qr(a), 2)[1], lambda a: np.linalg.qr(a).R),
        (lambda a: mc.results(mc.lu(a), 3)[0], lambda a: scipy.linalg.lu(a)[0]),
    ):
        check_second_fails(function, reference, matrix, "has a NaN or an infinity")
    check(mc.det(with_second(matrix)), [8, np.nan, 64])


def test_a_nan_on_the_right_stays_in_its_column():
    b = np.ones((3, 3))
    b[:, 1] = np.nan
    check(mc.solve(2 * np.eye(3), b), b / 2)


def test_a_failure_that_is_not_used_is_not_reported():
    a = with_second(COUNTING)
    check(mc.index(mc.inv(a), Int(0), Int(2)), np.linalg.inv(a[2]))
    usable = mc.reshape(mc.ne(mc.det(a), 0), (3, 1, 1))
    check(mc.where(usable, mc.inv(a), 0), np.eye(3) * np.array([1 / 2, 0, 1 / 4])[:, None, None])

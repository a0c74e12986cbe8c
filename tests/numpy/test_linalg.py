"""Decompositions and solvers, against NumPy and SciPy."""

import ctypes

import numpy as np
import pytest
import scipy.linalg
from harness import check, mc, raises, sample, variants

# On CUDA, stacks of matrices up to 32 or up to 128 go to batched calls.
SQUARES = (0, 1, 5, 37)
RECTANGLES = ((0, 0), (5, 0), (0, 5), (1, 1), (5, 5), (7, 5), (5, 7), (37, 5), (5, 37))


def near(result, expected, slack=20, **options):
    __tracebackhide__ = True
    expected = np.asarray(expected)
    rtol = slack * 10 * np.finfo(options.get("dtype", expected.dtype)).eps
    check(result, expected, rtol=rtol, atol=rtol * np.abs(expected).max(initial=0), **options)


def adjoint(a):
    return a.conj().mT


def values(results, count):
    return [each.numpy() for each in mc.results(results, count)]


def regular(variant, n):
    """Well conditioned, and in need of pivoting."""
    a = variant.sample(n, n)
    a += 2 * np.sqrt(n) * np.roll(np.eye(n), 1, axis=0)
    return a


def definite(variant, n):
    a = variant.sample(n, n)
    a[...] = a @ adjoint(a) + n * np.eye(n)
    return a


def one_triangle(a, upper):
    """Spoils the triangle that must not be read."""
    unread = np.tri(a.shape[-1], k=-1, dtype=bool)
    a[..., unread if upper else unread.T] = np.nan
    return a


def check_orthonormal(q):
    near(
        adjoint(q) @ q, np.broadcast_to(np.eye(q.shape[-1], dtype=q.dtype), (adjoint(q) @ q).shape)
    )


@variants()
def test_solve_inv_and_det(variant):
    for n in SQUARES:
        a, b = regular(variant, n), sample(variant.dtype, *variant.batch, n, n)
        near(mc.solve(a, b), np.linalg.solve(a, b))
        near(mc.inv(a), np.linalg.inv(a))
        a /= np.sqrt(n)
        near(mc.det(a), np.linalg.det(a))
        for found, expected in zip(mc.results(mc.slogdet(a), 2), np.linalg.slogdet(a), strict=True):
            near(found, expected)


@pytest.mark.parametrize(
    ("a_batch", "b_shape"),
    [((), (5,)), ((3,), (5,)), ((), (3, 5, 2)), ((2, 1), (3, 5, 2)), ((3,), (5, 0)), ((0,), (5,))],
)
def test_stacks_broadcast(a_batch, b_shape):
    a, b = sample(np.float64, *a_batch, 5, 5) + 4 * np.eye(5), sample(np.float64, *b_shape)
    near(mc.solve(a, b), np.linalg.solve(a, b))


def test_stacks_of_larger_matrices_and_long_stacks():
    for count, n in ((2, 130), (33000, 2)):
        a = sample(np.float64, count, n, n) + 3 * np.sqrt(n) * np.eye(n)
        near(mc.inv(a), np.linalg.inv(a))
    a = sample(np.float64, 2, 130, 130) + 130 * np.eye(130)
    near(mc.cholesky(a), np.linalg.cholesky(a))


@variants()
def test_cholesky_and_eigh_read_one_triangle(variant):
    for n, upper in ((0, False), (1, False), (5, False), (5, True), (37, False), (37, True)):
        a = definite(variant, n)
        whole = a.copy()
        one_triangle(a, upper)
        near(mc.cholesky(a, upper=upper), np.linalg.cholesky(whole, upper=upper))
        near(mc.eigvalsh(a, upper=upper), np.linalg.eigvalsh(whole))
        w, v = values(mc.eigh(a, upper=upper), 2)
        near(w, np.linalg.eigvalsh(whole))
        near(v * w[..., None, :] @ adjoint(v), whole)
        check_orthonormal(v)


@variants()
def test_lu(variant):
    for m, n in RECTANGLES:
        a = variant.sample(m, n)
        p, lower, upper = values(mc.lu(a), 3)
        near(p @ lower @ upper, a)
        check_orthonormal(p)
        if a.size:
            expected = scipy.linalg.lu(a)
            near(p, expected[0].real)  # SciPy's is real too, but for a matrix of one element.
            near(lower, expected[1])
            near(upper, expected[2])


@variants()
def test_qr(variant):
    for m, n in RECTANGLES:
        for complete in (False, True):
            a = variant.sample(m, n)
            q, r = values(mc.qr(a, complete=complete), 2)
            expected = np.linalg.qr(a, "complete" if complete else "reduced")
            near(q, expected.Q)
            near(r, expected.R)


@variants()
def test_svd(variant):
    for m, n in RECTANGLES:
        a, k = variant.sample(m, n), min(m, n)
        near(mc.svdvals(a), np.linalg.svdvals(a))
        for full in (None, False):
            u, s, vh = values(mc.svd(a, full_matrices=full), 3)
            expected = np.linalg.svd(a, full_matrices=full is None)
            assert (u.shape, vh.shape) == (expected.U.shape, expected.Vh.shape)
            near(s, expected.S)
            near(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
            check_orthonormal(u)
            check_orthonormal(adjoint(vh))


@pytest.mark.parametrize(("dtype", "batch"), [(np.float64, ()), (np.complex64, (3,))])
def test_pinv_and_lstsq(dtype, batch):
    for m, n, rank in ((7, 5, 5), (7, 5, 2), (5, 7, 5), (5, 0, 0), (0, 5, 0)):
        a = sample(dtype, *batch, m, n * 2, step=1)[..., ::2]
        a[..., rank:] = a[..., :1] if m > n else a[..., rank:]
        b = sample(dtype, m, 2)
        near(mc.pinv(a), np.linalg.pinv(a, rtol=None), 100)
        x, residuals, found_rank, s = values(mc.lstsq(a, b), 4)
        for at in np.ndindex(batch):
            cutoff = np.finfo(dtype).eps * max(m, n)
            expected = np.linalg.lstsq(a[at], b, rcond=cutoff)
            near(x[at], expected[0], 100)
            near(1 + residuals[at], 1 + np.sum(abs(b - a[at] @ expected[0]) ** 2, axis=0), 100)
            assert found_rank[at] == expected[2] == rank
            near(s[at], expected[3])


def test_a_cutoff_and_a_vector():
    a, b = np.diag([1, 1e-2, 1e-4, 1e-6, 0]), sample(np.float64, 5)
    near(mc.pinv(a, rcond=1e-3), np.linalg.pinv(a, rcond=1e-3))
    near(mc.pinv(a, rtol=1e-5), np.linalg.pinv(a, rtol=1e-5))
    near(mc.results(mc.lstsq(a, b, rcond=1e-3), 4)[0], np.linalg.lstsq(a, b, rcond=1e-3)[0])


def test_integers_give_f64_and_halves_stay():
    a = np.int32([[4, 1], [1, 3]])
    near(mc.inv(a), np.linalg.inv(a))
    check(mc.inv(a.astype(np.float16)), np.linalg.inv(a), dtype=np.float16)
    near(mc.solve(a.astype(np.float32), a * 1j), np.linalg.solve(a, a * 1j))


def test_several_results_are_computed_once():
    a = sample(np.float64, 5, 5)
    outputs = np.empty((5, 5)), np.empty(5), np.empty((5, 5))
    statements = map(mc.assign, outputs, mc.results(mc.svd(a), 3))
    before = mc.stats().library_calls
    mc.run_all(mc.together(*statements))
    assert mc.stats().library_calls - before == 1
    near(outputs[0] * outputs[1] @ outputs[2], a)


def test_extreme_sizes_do_not_overflow():
    a = sample(np.float32, 3, 5, 5) * np.float32([1e-30, 1, 1e30])[:, None, None]
    unit = np.abs(a).max(axis=(1, 2))[:, None]
    near(mc.svdvals(a).numpy() / unit, np.linalg.svdvals(a) / unit)
    near(mc.eigvalsh(a).numpy() / unit, np.linalg.eigvalsh(a) / unit)
    near(values(mc.qr(a), 2)[1] / unit[..., None], np.linalg.qr(a).R / unit[..., None])
    near(mc.results(mc.slogdet(a), 2)[1], np.linalg.slogdet(a).logabsdet)
    near(mc.det(np.diag([1e200, 1e200, 1e-200, 1e-200, 3])), 3.0)


def test_bad_arguments():
    square, wide = np.eye(3), np.ones((2, 3))
    for function in (mc.inv, mc.det, mc.slogdet, mc.cholesky, mc.eigh, mc.eigvalsh):
        with raises(
            mc.ERROR_SHAPE, "needs a square matrix or a stack of them, and the shape is [2, 3]"
        ):
            function(wide)
    for function in (mc.lu, mc.qr, mc.svd, mc.svdvals, mc.pinv):
        with raises(mc.ERROR_SHAPE, "needs a matrix"):
            function(np.ones(3))
    for b in (wide, np.ones(2), 1.0):
        with raises(mc.ERROR_SHAPE, "needs a right side of [3] or [..., 3, k]"):
            mc.solve(square, b)
    with raises(mc.ERROR_SHAPE, "the batch axes"):
        mc.lstsq(np.ones((2, 3, 3)), np.ones((4, 3, 1)))
    with raises(mc.ERROR_VALUE, "the cutoff must be 0 or more"):
        mc.pinv(square, rcond=-1.0)
    with raises(mc.ERROR_OPTION, "two names for one cutoff"):
        mc.pinv(square, rcond=1.0, rtol=1.0)
    with raises(mc.ERROR_LIMIT, "count in 32 bits"):
        mc.results(mc.svd(np.ones((50000, 1))), 3)[1].numpy()


def test_lapack_complains_of_no_argument(capfd):
    for dtype in (np.float32, np.complex64, np.complex128):
        a = sample(dtype, 11, 11)
        for result in (mc.eigvalsh(a), mc.svdvals(a), mc.results(mc.qr(a), 2)[0]):
            mc.workspace_estimate(mc.assign(mc.new(result.dtype, result.shape), result))
    ctypes.CDLL(None).fflush(None)
    assert "illegal value" not in capfd.readouterr().out

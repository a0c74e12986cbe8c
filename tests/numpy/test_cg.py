"""Conjugate gradients, against SciPy."""

import numpy as np
import pytest
import scipy.sparse.linalg
from harness import check, mc, raises, sample

SIZE = 37


def definite(dtype, *batch):
    a = sample(dtype, *batch, SIZE, SIZE, step=2)
    a[...] = a @ a.conj().mT + np.diag(np.linspace(20, 200, SIZE))
    return a


def check_like_scipy(found, a, b, rtol_of_x=1e-9, **options):
    x, iterations, converged = (each.numpy() for each in found)
    for at in np.ndindex(iterations.shape):
        steps = []
        expected, info = scipy.sparse.linalg.cg(a[at], b[at], callback=steps.append, **options)
        check(x[at], expected, rtol=rtol_of_x)
        assert (iterations[at], converged[at]) == (len(steps), info == 0)


@pytest.mark.parametrize(("dtype", "batch"), [(np.float64, ()), (np.complex64, (3,))])
def test_each_system_takes_its_own_steps(dtype, batch):
    a, b = definite(dtype, *batch), sample(dtype, *batch, SIZE)
    if batch:
        a[1], b[2] = np.eye(SIZE), 0
    check_like_scipy(mc.cg(a, b, rtol=1e-3), a, b, 1e-4, rtol=1e-3)


def test_options():
    a, b, x0 = definite(np.float64), sample(np.float64, SIZE), sample(np.float64, SIZE)
    for options in ({}, {"atol": 0.1}, {"maxiter": 3}, {"x0": x0}, {"rtol": 1e-12}):
        check_like_scipy(mc.cg(a, b, **options), a, b, **options)
    jacobi = 1 / np.diag(a)
    for m in (jacobi, np.diag(jacobi)):
        check_like_scipy(mc.cg(a, b, preconditioner=m), a, b, M=np.diag(jacobi))
    for scale in (1e-200, 1e200):
        check(mc.cg(a, b * scale, rtol=0.0).x, np.linalg.solve(a, b * scale), rtol=1e-11)
    check(mc.cg(np.ones((0, 0)), np.ones(0)).converged, True)


def test_bad_arguments():
    a, b = definite(np.float64), sample(np.float64, SIZE)
    with raises(mc.ERROR_SHAPE, "b has the shape [36]"):
        mc.cg(a, b[1:])
    with raises(mc.ERROR_VALUE, "MC_MAXITER must be 0 or more"):
        mc.cg(a, b, maxiter=-1)

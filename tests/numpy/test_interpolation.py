import numpy as np
from harness import ALL, INEXACT, REAL, Int, check, mc, raises, sample, variants
from scipy import interpolate, special


@variants(REAL)
def test_unwrap(variant):
    for n in (0, 1, 263):
        p = variant.sample(n, low=-10, high=10)
        check(mc.unwrap(p), np.unwrap(p))


def test_unwrap_with_options():
    p = sample(np.int32, 40, 9)
    check(mc.unwrap(p, axis=0, period=4.0), np.unwrap(p, axis=0, period=4.0))
    check(mc.unwrap(p, axis=0, period=4.0, discont=7.0), np.unwrap(p, 7, 0, period=4.0))
    p = sample(np.float64, 64, low=-10, high=10)
    p[20] = np.nan
    check(mc.unwrap(p), np.unwrap(p))


@variants(INEXACT)
def test_interp(variant):
    real = np.finfo(variant.dtype).dtype
    xp, fp = np.sort(sample(real, 9)), variant.single(9)
    for n in (0, 263):
        x = sample(real, *variant.batch, n, low=-1.5, high=1.5, step=variant.step)
        check(mc.interp(x, xp, fp), np.interp(x, xp, fp), dtype=variant.dtype)


def test_interp_at_the_edges():
    xp = np.array([0, 1, 1, 2, 3, 4, 5, 6, 7.0])
    fp = np.array([1, 2, 5, 3, np.inf, np.inf, 1, np.nan, 4])
    x = np.r_[np.arange(-1, 8.5, 0.5), np.nan, np.inf, -np.inf]
    check(mc.interp(x, xp, fp), np.interp(x, xp, fp))
    check(mc.interp(x, xp, fp, left=-7, right=9.5), np.interp(x, xp, fp, -7, 9.5))
    check(mc.interp(x[:9], xp[:1], fp[:1]), np.interp(x[:9], xp[:1], fp[:1]))
    check(mc.interp(2.5, np.arange(9), np.arange(9) ** 2), np.float64(6.5))


def test_interp_with_a_period():
    x, xp, fp = (sample(np.float64, n, low=-400, high=400) for n in (263, 9, 9))
    check(mc.interp(x, xp, fp, period=360.0), np.interp(x, xp, fp, period=360))


def test_interp_of_several_curves():
    x, xp, fp = sample(np.float64, 5, 6), np.linspace(-1, 1, 9), sample(np.float64, 2, 9, 3, 4)
    check(mc.interp(x, xp, fp, axis=1), interpolate.make_interp_spline(xp, fp, 1, axis=1)(x))


@variants(ALL)
def test_polyval(variant):
    p, x = variant.single(6), variant.sample(263)
    check(mc.polyval(p, x), np.polyval(p, x))


def test_polyval_of_a_high_degree():
    for dtype, terms in [(np.float64, 1000), (np.complex128, 100), (np.int64, 100)]:
        p, x = sample(dtype, terms), sample(dtype, 64)
        x[:3] = 0, 1, -1
        check(mc.polyval(p, x), np.polyval(p, x), rtol=1e-12, atol=1e-12)
    p, x = np.r_[np.zeros(300), 1, 2, 3], sample(np.float64, 64) * 1e9
    check(mc.polyval(p, x), np.polyval(p, x))


def test_polyval_of_several_polynomials():
    for terms in (3, 100):
        p, x = sample(np.float64, terms, 5, 1), sample(np.float64, 9)
        check(mc.polyval(p, x), np.polyval(p, x))
    check(mc.polyval(x[:0], x), np.polyval(x[:0], x))


@variants(INEXACT)
def test_legendre(variant):
    x = variant.sample(263)
    wide = x.astype(np.result_type(x, np.float64))
    check(mc.legendre(x, Int(5), ord=2.0), special.assoc_legendre_p(5, 2, wide)[0], dtype=x.dtype)


def test_legendre_of_every_kind_of_order():
    x = np.r_[sample(np.float64, 62), -1, 1]
    for n, m in [(0, 0), (3, 3), (6, 1), (6, -3), (2, 3)]:
        check(mc.legendre(x, Int(n), ord=float(m)), special.lpmv(m, n, x))
    check(mc.legendre(1.5 * x, Int(40)), special.eval_legendre(40, 1.5 * x), atol=1e-13)


def test_errors():
    x = sample(np.float64, 9)
    with raises(mc.ERROR_DTYPE, "real phases"):
        mc.unwrap(x + 1j)
    with raises(mc.ERROR_VALUE, "MC_PERIOD(0)"):
        mc.unwrap(x, period=0.0)
    with raises(mc.ERROR_SHAPE, "another length"):
        mc.interp(x, x, x[1:])
    with raises(mc.ERROR_SHAPE, "xp must be a vector that is not empty"):
        mc.interp(x, x[:0], x[:0])
    with raises(mc.ERROR_DTYPE, "must be real"):
        mc.interp(1j, x, x)
    with raises(mc.ERROR_SHAPE, "MC_LEFT takes a scalar"):
        mc.interp(x, x, x, left=x)
    with raises(mc.ERROR_SHAPE, "need an axis"):
        mc.polyval(2, x)
    with raises(mc.ERROR_LIMIT, "limit is 16"):
        mc.polyval(np.ones(100), x.reshape(*[1] * 15, 9))
    with raises(mc.ERROR_VALUE, "whole number"):
        mc.legendre(x, Int(2), ord=0.5)
    with raises(mc.ERROR_VALUE, "the degree must be"):
        mc.legendre(x, Int(-1))

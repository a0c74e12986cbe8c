"""The math functions of complex operands, against NumPy in long double. With -s the tests print
each function's worst error."""

import numpy as np
import pytest
from harness import COMPLEX, EDGE_SIZES, check, mc, sample, variants
from test_functions import together

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def log1p(z):
    """NumPy's takes the logarithm of a rounded |1 + z|, which loses a small real part."""
    x, y = z.real, z.imag
    near = np.abs(z) < 0.5
    result = np.log1p(z)
    result.real = np.where(near, np.log1p(x * (2 + x) + y * y) / 2, result.real)
    return result


NAMES = "sqrt exp exp2 expm1 log log2 log10 sin cos tan sinh cosh tanh sign rint".split()
INVERSES = "asin acos atan asinh acosh atanh".split()
FUNCTIONS = {name: getattr(np, name) for name in NAMES + INVERSES} | {"log1p": log1p}

# The bound on each part's error, in units in its last place.
ULPS = 10
# The real parts of these cancel along a curve, so the unit is that of the larger part.
BY_MAGNITUDE = {"expm1", "log1p"}


def from_parts(real, imag, dtype):
    z = np.empty(len(real), dtype)
    z.real, z.imag = real, imag
    return z


def grid(values, dtype):
    signed = np.concatenate([values, np.negative(values)])
    return from_parts(np.repeat(signed, len(signed)), np.tile(signed, len(signed)), dtype)


def all_functions(z):
    results = together(*(getattr(mc, name)(z) for name in FUNCTIONS))
    return dict(zip(FUNCTIONS, results, strict=True))


def hard_inputs(dtype, count=1500):
    """The whole range, then the places where a formula overflows, cancels or changes."""
    limits = np.finfo(dtype)
    digits, top = limits.nmant + 1, limits.maxexp

    def uniform(low, high):
        return sample(np.float64, count, low=low, high=high)

    def sized(low, high):
        return np.sign(uniform(-1, 1)) * np.exp2(uniform(low, high))

    def anything():
        return sized(limits.minexp - limits.nmant, top - 1e-3)

    def about(value):
        return np.sign(uniform(-1, 1)) * value * (1 + sized(-digits - 2, -1))

    circle = np.exp(1j * uniform(-4, 4)) * about(1)
    pairs = [
        (anything(), anything()),
        (uniform(-3, 3), uniform(-3, 3)),
        (sized(-digits, digits), sized(-digits, digits)),
        (sized(top - 4, top - 1e-3), sized(top - 4, top - 1e-3)),
        (circle.real, circle.imag),
        (circle.real - 1, circle.imag),
        (about(1), sized(-top, 0)),
        (about(np.pi / 2), sized(-top, 2)),
        (uniform(-2.3, 2.3) * top, sized(limits.minexp - limits.nmant, 3)),
        (about(np.log(limits.max)), uniform(-4, 4)),
    ]
    return np.concatenate([from_parts(*p[::way], dtype) for p in pairs for way in (1, -1)])


def error_in_ulps(found, exact, scale):
    limits = np.finfo(found.dtype)
    unit = np.exp2(np.floor(np.log2(np.clip(scale, limits.tiny, limits.max)))) * limits.eps
    # An infinity stands for the next value after the greatest.
    beyond = np.exp2(np.longdouble(limits.maxexp))
    wide = np.clip(found.astype(np.longdouble), -beyond, beyond)
    return np.abs(wide - np.clip(exact, -beyond, beyond)) / unit


def worst_error(found, exact, by_magnitude):
    larger = np.maximum(np.abs(exact.real), np.abs(exact.imag))
    return np.maximum(
        error_in_ulps(found.real, exact.real, larger if by_magnitude else np.abs(exact.real)),
        error_in_ulps(found.imag, exact.imag, larger if by_magnitude else np.abs(exact.imag)),
    )


@pytest.mark.parametrize("dtype", COMPLEX)
def test_accuracy_over_the_range(dtype):
    if np.finfo(np.longdouble).nmant <= np.finfo(np.float64).nmant:
        pytest.skip("long double is too narrow here to judge by")
    z = hard_inputs(dtype)
    for name, found in all_functions(z).items():
        exact = FUNCTIONS[name](z.astype(np.clongdouble))
        errors = worst_error(found, exact, name in BY_MAGNITUDE | {"exp2"})
        # exp2 rounds its angle, as NumPy's does. NumPy's expm1 makes NaN of inf * 0.
        judged = (name != "exp2") | (np.abs(z.imag) < 2) & (np.abs(z.imag) > np.finfo(dtype).tiny)
        errors = np.where(judged & ~np.isnan(exact), errors, 0)
        at = np.argmax(errors)
        print(f"{np.dtype(dtype)} {name} {errors[at]:.1f}")
        assert errors[at] <= ULPS, f"{name}({z[at]}) is {found[at]}, and should be {exact[at]}"


@pytest.mark.parametrize("dtype", COMPLEX)
def test_cuts_zeros_and_infinities(dtype):
    z = grid([0, 0.5, 1, 2, np.inf, np.nan], dtype)
    for name, found in all_functions(z).items():
        expected = getattr(np, name)(z)
        # Where one part should be NaN, both may be.
        known = ~np.isnan(expected)
        if name != "expm1":
            assert np.isnan(found[~known]).all(), name
        for part in (np.real, np.imag):
            got, wanted = part(found[known]), part(expected[known])
            assert np.allclose(got, wanted, rtol=1e-5, atol=0), name
            # C leaves some signs open beside an infinity.
            signed = np.isfinite(z[known])
            assert (np.signbit(got) == np.signbit(wanted))[signed].all(), name


@pytest.mark.parametrize("dtype", COMPLEX)
def test_pow(dtype):
    base, exponent = sample(dtype, 263, low=-3, high=3), sample(dtype, 263, low=-2, high=2)
    check(mc.pow(base, exponent), base**exponent, atol=0)
    counts = np.arange(-131, 132).astype(dtype)
    tolerance = 200 * np.finfo(dtype).eps
    unit = base / np.abs(base)
    expected = unit.astype(np.clongdouble) ** counts
    check(mc.pow(unit, counts), expected, dtype=dtype, rtol=3 * tolerance, atol=0)
    whole = np.clip(counts.real, -99, 99).astype(dtype)
    for value in (1j, -2, 1 + 1j):
        check(mc.pow(np.full(263, value, dtype), whole), dtype(value) ** whole, rtol=0, atol=0)

    values = grid([0, 0.5, 1, 2], dtype)
    base, exponent = np.repeat(values, len(values)), np.tile(values, len(values))
    check(mc.pow(base, exponent), base**exponent, atol=0)
    # The product overflows on the way to the first, and underflows on the way to the second.
    base = np.array([4 + 4j, 0.125], dtype) ** (np.finfo(dtype).maxexp // 128)
    found = mc.pow(base, np.array([-52, -60], dtype)).numpy()
    check(found[0], base[0].astype(np.clongdouble) ** -52, dtype=dtype, rtol=1e-3, atol=0)
    assert found[1].real == np.inf


@variants(COMPLEX)
def test_layouts_sizes_and_real_operands(variant):
    for n in EDGE_SIZES:
        z = variant.sample(n)
        x = z.real
        found = together(mc.pow(z, x), mc.pow(3, z), mc.sinc(z), mc.round(mc.mul(z, 9)))
        check(found, (z**x, 3**z, np.sinc(z), np.round(z * 9)))


def test_c_scalars():
    check(mc.add(mc.sqrt(-4 + 0j), mc.pow(1j, 3)), np.complex128(1j), rtol=0)

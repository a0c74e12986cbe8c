"""What a test imports: `mc` calls matc, `check` compares with NumPy, and `raises` expects an error.

    check(mc.sum(x, axis=0, keepdims=True), x.sum(axis=0, keepdims=True))

mc.name(...) builds mc_name through mc_call; mc.if_ is mc_if. An argument is one of these:

    an array, a result      an operand. An array is wrapped with its strides, and can be assigned to
    2, 2.5, 1j, True        a weak operand, as a C scalar is. np.float32(2) is a tensor of rank 0
    [a, b, c]               several operands
    Int(2)                  a bare integer, as in mc.index(x, Int(0), Int(-1))
    (2, 3)                  a list
    np.float32, mc.BF16     a dtype
    "ij,jk->ik"             a string
    mc.NORMAL, mc.END       the headers' MC_NORMAL and MC_END: an option, an enumerator or a number
    name=value              the option MC_OPT_NAME, with numbers, a dtype or one or two operands. A
                            string means MC_NAME_STRING or MC_STRING if that exists. None, and False
                            for a flag, leave the option out. axis=(0, 2) is a list

Where the headers declare a function mc_name or mc_name_n, that is called instead, with the executor
filled in: mc.eval(e), mc.run(out, e), mc.run_all(mc.assign(out, e)), mc.stats().kernels. A struct
comes back as a named tuple, and mc.results(mc.svd(a), 3) takes several results apart. All is
released when the test ends.
"""

from contextlib import contextmanager

import numpy as np
import pytest
from binding import Expr, Int, MatcError, mc
from variants import ALL, COMPLEX, EDGE_SIZES, INEXACT, INTEGER, REAL, sample, variants

__all__ = ["Int", "check", "mc", "raises", "sample", "variants"]
__all__ += ["ALL", "COMPLEX", "EDGE_SIZES", "INEXACT", "INTEGER", "REAL"]

# By the bits of a real part.
TOLERANCES = {16: 2e-3, 32: 1e-5, 64: 1e-13}


def _agreement(found, expected, rtol, atol):
    if found.dtype.kind not in "fc":
        return found == expected
    rtol = TOLERANCES[np.finfo(found.dtype).bits] if rtol is None else rtol
    wide = np.promote_types(found.dtype, np.float64)
    found, expected = found.astype(wide), expected.astype(wide)
    finite = np.isfinite(expected)
    with np.errstate(all="ignore"):
        if atol is None:
            atol = rtol * np.sum(np.abs(expected[finite]) / finite.sum())
        near = np.abs(found - expected) <= np.maximum(rtol * np.abs(expected), atol)
    return np.where(finite, near, (found == expected) | (np.isnan(found) & np.isnan(expected)))


def check(result, expected, *, dtype=None, rtol=None, atol=None):
    """Computes the result, and compares its shape, dtype and values. Tuples go item by item.

    Integers, infinities and the places of NaNs must be equal. Other values may be off by rtol of
    their size, or by atol, which is by default rtol of the mean size: cancellation leaves a small
    element of a transform with the error of the large ones. rtol=0 asks for equality. `dtype` is
    the result's, where the reference has another.
    """
    __tracebackhide__ = True
    if isinstance(result, tuple):
        for each, reference in zip(result, expected, strict=True):
            check(each, reference, dtype=dtype, rtol=rtol, atol=atol)
        return
    found = result.numpy() if isinstance(result, Expr) else np.asarray(result)
    expected = np.asarray(expected)
    dtype = expected.dtype if dtype is None else np.dtype(dtype)
    if (found.dtype, found.shape) != (dtype, expected.shape):
        pytest.fail(f"it is {found.dtype} {found.shape}, and should be {dtype} {expected.shape}")
    if np.iscomplexobj(expected) and not np.iscomplexobj(found):
        pytest.fail("it is real, and the reference is complex")
    wrong = [tuple(map(int, at)) for at in np.argwhere(~_agreement(found, expected, rtol, atol))]
    if wrong:
        lines = [f"  {list(at)} is {found[at]}, and should be {expected[at]}" for at in wrong[:5]]
        pytest.fail("\n".join([f"{len(wrong)} of {found.size} values are wrong", *lines]))


@contextmanager
def raises(status, text):
    """`with raises(mc.ERROR_SHAPE, "cannot broadcast"):` expects that status, and those words."""
    __tracebackhide__ = True
    with pytest.raises(MatcError) as caught:
        yield
    if caught.value.status != status or text not in caught.value.message:
        pytest.fail(f"{caught.value}\nshould have status {status} and say: {text}")

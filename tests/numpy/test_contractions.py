"""einsum, contract and matmul. Whole numbers make a product exact in any order of summation."""

import ctypes
import itertools
import os

import numpy as np
import pytest
from binding import List, Option
from harness import check, mc, sample

# The interpreter compiles nothing, so it can afford many more layouts and dtypes.
# MATC_TEST_CONTRACTIONS asks for a longer run.
INTERPRETED = "no-such-compiler" in os.environ.get("MATC_CC", "")
RANDOM_CASES = int(os.environ.get("MATC_TEST_CONTRACTIONS", 400 if INTERPRETED else 4))


def whole(dtype, *shape, step=1):
    values = sample(dtype, *shape, low=0 if np.dtype(dtype).kind in "bu" else -2, high=2, step=step)
    if values.dtype.kind in "fc":
        values[...] = np.round(values)
    return values


def operands_of(subscripts, sizes, dtype=np.float32):
    terms = subscripts.split("->")[0].replace(" ", "").split(",")
    return [whole(dtype, *(sizes[label] for label in term)) for term in terms]


def check_einsum(subscripts, *operands):
    check(mc.einsum(subscripts, *operands), np.einsum(subscripts, *operands), rtol=0)


@pytest.mark.parametrize(
    "subscripts",
    [
        "ij,jk->ik",
        "ij,jk",
        "kj,jI",
        " i j , j k -> k i ",
        "bij,bjk->bik",
        "ibj,kbj->kbi",
        "iij,jk->ik",
        "abij,ijck->abck",
        "ij,jk,kb,bc",
        "ij",
        "ji",
        "ii->i",
        "ii",
        "ij->j",
        "i,i",
        "i,j",
        "ij,j",
        "ij,ji->ij",
        "abcj,bj->ca",
    ],
)
def test_the_notation(subscripts):
    sizes = {"a": 2, "b": 3, "c": 7, "i": 9, "j": 10, "k": 11, "I": 12}
    check_einsum(subscripts, *operands_of(subscripts, sizes))


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("...ij,...jk->...ik", [(2, 1, 9, 10), (3, 10, 11)]),
        ("...ij,...jk", [(9, 10), (3, 10, 11)]),
        ("i...j,jk->...ik", [(9, 1, 10), (10, 11)]),
        ("ij,jk->i...k", [(9, 10), (10, 11)]),
        ("bij,bjk->bik", [(1, 9, 10), (3, 10, 11)]),
        ("ij,jk->ik", [(9, 0), (0, 11)]),
        ("ij,jk->ik", [(0, 10), (10, 11)]),
        ("ij,jk->ik", [(9, 1), (0, 11)]),
        ("ij,jk->ik", [(9, 1), (10, 11)]),
        (",ij,,jk", [(), (9, 10), (), (10, 11)]),
        (",", [(), ()]),
    ],
)
def test_broadcasting_and_empty_operands(subscripts, shapes):
    check_einsum(subscripts, *(whole(np.float32, *shape) for shape in shapes))


@pytest.mark.parametrize(
    "dtypes",
    [
        (np.bool_, np.bool_),
        (np.int8, np.int8),
        (np.float16, np.float16),
        (np.complex128, np.complex128),
        (np.uint8, np.float32),
    ],
)
def test_dtypes(dtypes):
    scale = 50 if dtypes[0] is np.int8 else True  # so that the sums wrap
    a, b = whole(dtypes[0], 3, 9, 10) * scale, whole(dtypes[1], 10, 11)
    check_einsum("bij,jk->bik", a, b)
    check(mc.matmul(a, b), a @ b, rtol=0)


def test_promotion_is_that_of_all_operands_at_once():
    for dtypes in itertools.product((np.bool_, np.int8, np.uint8, np.float16, np.int64), repeat=3):
        operands = [np.ones(2, dtype) for dtype in dtypes]
        assert mc.einsum("i,i,i", *operands).dtype == np.einsum("i,i,i", *operands).dtype


def test_any_number_of_operands():
    count = 70  # which is more than NumPy takes, and than there are letters
    matrices = [np.eye(9, dtype=np.float32)[np.roll(range(9), i)] for i in range(count - 1)]
    matrices.append(whole(np.float32, 9, 9))
    order = np.random.default_rng(0).permutation(count)
    lists = (List * count)(*(List(2, (i, i + 1)) for i in order))
    modes = Option(mc.OPT_MODES, integer=count, pointer=ctypes.addressof(lists))
    operands, expected = [matrices[i] for i in order], np.linalg.multi_dot(matrices)
    check(mc.contract(operands, modes), expected, rtol=0)
    check(mc.contract(operands, modes, (count, 0)), expected.T, rtol=0)


def test_more_modes_than_a_tensor_has_axes():
    subscripts = "abcdefghijk,defghijkLMNOPQ->LaMbNcOPQ"
    check_einsum(subscripts, whole(np.int32, *[2] * 11), whole(np.int32, *[2] * 14))


def test_few_results_of_many_terms_in_two_modes():
    check_einsum("ijk,ljk->il", whole(np.float32, 2, 67, 1000), whole(np.float32, 3, 67, 1000))


def in_any_layout(random, dtype, shape):
    """Permuted, and sometimes with gaps or backwards."""
    order = random.permutation(len(shape))
    step = int(random.choice([1, 1, 1, 1, 2, -1]))
    return whole(dtype, *(shape[axis] for axis in order), step=step).transpose(np.argsort(order))


def random_subscripts(random, labels):
    def term(least, most, repeats):
        return "".join(random.choice(labels, random.integers(least, most + 1), replace=repeats))

    terms = [
        term(1, 4, random.random() < 0.1) for _ in range(random.choice([1, 2, 2, 2, 3, 4, 10]))
    ]
    used = sorted(set("".join(terms)))
    result = "".join(random.permutation(used)[: random.integers(0, len(used) + 1)])
    return terms, ",".join(terms) + (f"->{result}" if random.random() < 0.8 else "")


def test_random_subscripts():
    for seed in range(RANDOM_CASES):
        random = np.random.default_rng(seed)
        sizes = dict(zip("abcDe", random.choice([1, 2, 3, 7, 9, 12], 5), strict=True))
        terms, subscripts = random_subscripts(random, list(sizes))
        dtype = random.choice([np.float64, np.float64, np.complex128, np.int32])
        operands = [in_any_layout(random, dtype, [sizes[each] for each in term]) for term in terms]
        print(seed, subscripts, sizes)
        check_einsum(subscripts, *operands)


def test_random_gemms_into_any_layout():
    """Each operand is a tensor or an expression, and the addend is absent, apart or the result."""
    for seed in range(RANDOM_CASES):
        random = np.random.default_rng(seed)
        batch, m, n, k = (labels[: random.integers(1, 3)] for labels in ("ab", "cd", "ef", "gh"))
        batch = batch[1:]
        sizes = {
            label: random.choice([3, 4] if label in "bdfh" else [8, 9]) for label in "abcdefgh"
        }
        terms = ["".join(random.permutation(list(batch + rest))) for rest in (m + k, k + n, m + n)]
        subscripts = "{},{}->{}".format(*terms)
        dtype = random.choice([np.float32, np.float32, np.complex64, np.float16])
        a, b, d = (in_any_layout(random, dtype, [sizes[each] for each in term]) for term in terms)
        c = [None, d, in_any_layout(random, dtype, d.shape), whole(dtype, d.shape[-1])][seed % 4]
        alpha, beta = (float(random.choice([0, 1, -2])) for _ in range(2))
        print(seed, subscripts, sizes, alpha, beta)
        expected = alpha * np.einsum(subscripts, a, b) + (0 if c is None else beta * c)
        left, right = (mc.neg(mc.neg(x)) if random.random() < 0.3 else x for x in (a, b))
        if random.random() < 0.5:
            e = mc.einsum(
                subscripts, left, right, alpha=alpha, beta=None if c is None else (beta, c)
            )
        else:
            e = mc.mul(mc.einsum(subscripts, left, right), alpha)
            e = e if c is None else mc.sub(e, mc.mul(-beta, c))
        mc.run(d, e)
        check(d, expected, rtol=0)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize("in_place", [False, True])
def test_factors_act_as_written(dtype, in_place):
    a, b, start = (whole(dtype, 2, *shape) for shape in ((50, 9), (9, 60), (50, 60)))
    a[1, 2, 3] = start[0, 4, 5] = np.nan
    factors = [0.0, 1.0, -3.0] + ([2 - 1j] if dtype is np.complex128 else [np.inf])
    if dtype is np.float32:
        start[0, 6, 7] = b[1, 8, 55] = np.inf
    for alpha, beta, as_in_blas in itertools.product(factors, factors, (False, True)):
        c = start.copy()
        d = c if in_place else np.full_like(c, np.nan)
        with np.errstate(invalid="ignore"):
            product = alpha * (a[..., None] * b[:, None]).sum(2)
            expected = product if as_in_blas and beta == 0 else product + beta * c
        before = mc.stats()
        if as_in_blas:
            mc.run(d, mc.matmul(a, b, alpha=alpha, beta=(beta, c)))
        else:
            mc.run(d, mc.add(mc.mul(alpha, mc.matmul(a, b)), mc.mul(beta, c)))
        assert mc.stats().kernels == before.kernels
        check(d, expected, rtol=0)


def test_a_fused_product_also_ignores_c_when_beta_is_zero():
    a, x, c = whole(np.float32, 9, 10), whole(np.float32, 10), np.full(9, np.nan, np.float32)
    check(mc.einsum("ij,j", a, x, alpha=2, beta=(0, c)), 2 * a @ x, rtol=0)
    check(mc.einsum("ij,j", a, x, alpha=2, beta=(1, c)), c)


def test_the_result_may_overlap_anything():
    def cases(x):
        square, shifted, apart = x[:9], x[1:10], x[10:]
        yield square, square, apart, square
        yield square, apart, shifted, apart
        yield square, apart, apart, shifted
        yield square, apart, apart, square.T
        yield square, apart, apart, square[3]

    memory = whole(np.float32, 19, 9)
    for d, a, b, c in cases(memory):
        memory[...] = whole(np.float32, 19, 9)
        expected = 2 * a @ b + 3 * c
        mc.run(d, mc.add(mc.mul(2, mc.matmul(a, b)), mc.mul(3, c)))
        check(d, expected, rtol=0)

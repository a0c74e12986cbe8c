"""A procedure among other stages: its destinations, its operands and its faults."""

import numpy as np
from harness import Int, check, mc, raises, sample


def test_in_place_and_overlapping():
    for name in ("cumsum", "sort"):
        x = sample(np.int64, 5000)
        expected = getattr(np, name)(x)
        tensor = mc.eval(x)
        mc.run(tensor, getattr(mc, name)(tensor))
        check(tensor, expected)
        expected = getattr(np, name)(x[:-7])
        mc.run(x[7:], getattr(mc, name)(x[:-7]))
        check(x[7:], expected)


def test_a_destination_that_is_strided_wider_or_guarded():
    x, out = sample(np.int64, 30, 40), np.zeros((40, 60), np.int64)
    mc.run(out.T[::2], mc.cumsum(x, axis=1))
    check(out.T[::2], np.cumsum(x, 1))
    assert not out.T[1::2].any()
    out = np.zeros((30, 40), np.int64)
    mc.run(out, mc.sort(x[3]))
    check(out, np.tile(np.sort(x[3]), (30, 1)))
    expected = np.where(x > 0, np.sort(x), out)
    mc.run_all(mc.if_(x > 0, mc.assign(out, mc.sort(x))))
    check(out, expected)


def test_a_dense_call_needs_no_kernel_and_equal_calls_are_one():
    x, out = mc.eval(sample(np.int64, 30, 40)), mc.new(np.int64, (30, 40))
    before = mc.stats()
    mc.run(out, mc.cumsum(x, axis=0))
    assert mc.stats().kernels == before.kernels
    mc.run(out, mc.add(mc.sort(x), mc.sort(x)))
    assert mc.stats().library_calls == before.library_calls + 2


def test_calls_that_differ_only_in_a_setting():
    x = sample(np.int64, 40, 40)
    check(mc.sub(mc.cumsum(x, axis=0), mc.cumsum(x, axis=1)), np.cumsum(x, 0) - np.cumsum(x, 1))
    check(mc.sub(mc.sort(x), mc.sort(x, descending=True)), np.sort(x) - np.sort(x)[:, ::-1])


def test_statements_read_tensors_when_they_take_effect():
    x, y = sample(np.int64, 300), sample(np.int64, 300)
    a, b = mc.eval(x), mc.eval(y)
    step = mc.assign(a, mc.cumsum(a))
    mc.run_all(step, step, mc.together(mc.assign(a, mc.sort(b)), mc.assign(b, mc.sort(a))))
    check((a, b), (np.sort(y), np.sort(np.cumsum(np.cumsum(x)))))


def test_random_numbers_are_drawn_once():
    def draw():
        mc.seed(5)
        return mc.random(np.float64, (300,), mc.UNIFORM)

    x = draw().numpy()
    check(mc.diff(draw()), np.diff(x))
    check(mc.percentile(draw(), 30), np.percentile(x, 30))
    check(mc.unique_inverse(draw()), np.unique_inverse(x))


def test_a_fault_passes_through_if_a_result_is_used():
    x = sample(np.int64, 9)
    totals = mc.cumsum(mc.take(x, np.array([1, 12, 2]), Int(0)))
    with raises(mc.ERROR_INDEX, "index 12"):
        totals.numpy()
    check(mc.where(np.zeros(3, bool), totals, 7), np.full(3, 7))

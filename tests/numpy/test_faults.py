"""An index out of range is reported if, and only if, the element that it gives is used."""

import numpy as np
import pytest
from harness import Int, check, mc, raises, sample

SIZE = 10


def run(*statements):
    mc.run_all(*statements)
    mc.sync()


def reported(index=77, size=SIZE):
    return raises(mc.ERROR_INDEX, f"index {index} is out of range for an axis of size {size}")


def with_a_bad_one(*shape, at, index=77):
    indices = sample(np.int64, *shape, low=-SIZE, high=SIZE)
    indices[at] = index
    return indices


def taken(x, indices):
    inside = (indices >= -SIZE) & (indices < SIZE)
    return np.where(inside, x[indices % SIZE], np.nan if x.dtype.kind == "f" else 0)


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_a_bad_index_gives_nan_or_zero(dtype):
    x, out = sample(dtype, SIZE, low=1, high=9), np.ones(67, dtype)
    for at, index in ((0, SIZE), (66, -SIZE - 1), (30, 2**63 - 1), (31, -(2**63))):
        i = with_a_bad_one(67, at=at, index=index)
        with reported(index):
            run(mc.assign(out, mc.take(x, i)))
        check(out, taken(x, i), rtol=0)


def test_a_huge_unsigned_index_does_not_count_from_the_end():
    with raises(mc.ERROR_INDEX, "out of range"):
        run(mc.assign(np.ones(()), mc.take(sample(np.float64, SIZE), 2**64 - 1)))


def test_lanes_beyond_the_end_report_nothing():
    x, i = sample(np.float32, SIZE), np.int64([100, 101, 102])
    check(mc.take(x, mc.sub(i, 100)), x[:3], rtol=0)


def test_a_scatter_drops_a_bad_index_unless_it_is_masked():
    memory, i = np.zeros(3 * SIZE, np.int32), with_a_bad_one(40, at=7, index=SIZE)
    x, expected = memory[SIZE:-SIZE], np.zeros_like(memory)
    np.add.at(expected[SIZE:-SIZE], i[i < SIZE], 1)
    with reported(SIZE):
        run(mc.scatter(x, i, 1, mc.ADD))
    check(memory, expected)
    run(mc.scatter(x, i, 1, mc.ADD, mask=i < SIZE))
    check(memory, 2 * expected)
    with reported(SIZE):
        run(mc.scatter(x, i, 1, mc.ADD, mask=i > 0))


# Each gives a result of 6 rows, of which only row 2 depends on the bad index.
PATHS = {
    "fused": mc.take,
    "reduced": lambda x, i: mc.sum(mc.take(x, i), axis=1, keepdims=True),
    "transformed": lambda x, i: mc.abs(mc.fft(mc.take(x, i), n=80)),
    "multiplied": lambda x, i: mc.matmul(mc.take(x, i), sample(np.float32, 70, 70)),
    "contracted": lambda x, i: mc.einsum(
        "kj,ki->ij", sample(np.float32, 70, 70), mc.transpose(mc.take(x, i))
    ),
    "as an index": lambda x, i: mc.take(x, mc.take(np.arange(SIZE), i)),
}


@pytest.mark.parametrize("path", PATHS)
def test_only_the_selected_branch_reports(path):
    x, i = sample(np.float32, SIZE), with_a_bad_one(6, 70, at=(2, 33))
    value, rows = PATHS[path](x, i), np.arange(6)[:, None]
    out = np.ones(value.shape, np.float32)
    run(mc.assign(out, mc.where(rows == 2, 0, value)))
    assert np.isfinite(out).all()
    with reported():
        run(mc.assign(out, mc.where(rows != 2, 0, value)))


def test_nested_conditions():
    x, i = sample(np.float32, SIZE), with_a_bad_one(40, at=5)
    out, others = np.zeros(40, np.float32), np.arange(40) != 5

    def choose(outer, inner):
        taking = mc.ifelse(inner, mc.assign(out, 1), mc.assign(out, mc.take(x, i)))
        run(mc.if_(outer, taking))

    choose(others, np.zeros(40, bool))
    check(out, np.where(others, taken(x, i), 0), rtol=0)
    choose(np.ones(40, bool), ~others)
    with reported():
        choose(~others, others)
    positive = mc.if_(mc.gt(mc.take(x, i), 0), mc.assign(out, 1))
    run(mc.if_(others, positive))
    with reported():
        run(mc.if_(~others, positive))


def test_a_slice_or_a_gather_may_leave_it_out():
    x, i = sample(np.float32, SIZE), with_a_bad_one(40, at=5)
    value, out = mc.take(x, i), np.zeros(5, np.float32)
    check(mc.slice_axis(value, Int(0), Int(0), Int(5)), x[i[:5]], rtol=0)
    check(mc.take(value, np.arange(5)), x[i[:5]], rtol=0)
    with reported():
        run(mc.assign(out, mc.slice_axis(value, Int(0), Int(1), Int(6))))
    with reported():
        run(mc.assign(out, mc.take(value, np.arange(1, 6))))
    with reported(40, 40):
        run(mc.assign(out, mc.take(value, np.arange(36, 41))))


def test_a_split_reduction_reports():
    x, i = sample(np.float32, SIZE), with_a_bad_one(100_000, at=-1)
    with reported():
        run(mc.assign(np.zeros((), np.float32), mc.sum(mc.take(x, i))))


def test_a_value_that_is_overwritten_still_reports():
    x, i, out = sample(np.float32, SIZE), with_a_bad_one(40, at=5), np.zeros(40, np.float32)
    with reported():
        run(mc.assign(out, mc.take(x, i)), mc.assign(out, 1))


def test_more_kinds_of_fault_than_the_record_has_room_for():
    x = sample(np.float32, 100)
    for bad in (0, 39):
        total = 0
        for k in range(40):
            total = mc.add(total, mc.take(x[: k + 2], 77 if k == bad else 1))
        with raises(mc.ERROR_INDEX, "77"):
            run(mc.assign(np.zeros((), np.float32), total))

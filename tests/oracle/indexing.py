"""The model of the gathers. Each index is a remainder, so that it is in range whatever the data."""

import numpy as np
from dtypes import Array, Shape
from program import Invalid, Node, require
from value import EXACT, Value, unknown_where

NAMES = {"take", "take_along_axis"}
INDEX_DTYPES = ("i32", "i64", "i64", "u32")


def select(node: Node, data: Array, indices: Array) -> Array:
    indices = np.asarray(indices, np.int64)
    if node.name == "take":
        return np.asarray(np.take(data, indices, node.options.get("axis")))
    return np.take_along_axis(data, indices, node.options["axis"])


def spread(node: Node, at_indices: Array) -> Array:
    """For each element of the result, what belongs to its index."""
    axis = node.options.get("axis")
    if node.name == "take" and axis is not None:
        rank = len(node.operands[0].shape)
        at_indices = at_indices.reshape(at_indices.shape + (1,) * (rank - 1 - axis % rank))
    return np.broadcast_to(at_indices, node.shape)


def describe(call: Node) -> tuple[str, Shape]:
    source, index = call.operands
    require(not source.weak and index.name == "rem" and index.dtype in INDEX_DTYPES)
    axis, modulus, rank = call.options.get("axis"), index.operands[1], len(source.shape)
    require(modulus.weak and modulus.dtype == "i64" and (axis is None or -rank <= axis < rank))
    require(0 < modulus.arguments[0] <= (source.count if axis is None else source.shape[axis]))
    try:
        blanks = np.broadcast_to(False, source.shape), np.broadcast_to(0, index.shape)
        return source.dtype, select(call, *blanks).shape
    except (ValueError, IndexError):
        raise Invalid from None


def evaluate(node: Node, values: list[Value]) -> Value:
    source, index = values
    error = EXACT if source.exact else select(node, source.errors, index.data)
    if not index.exact:
        error = error + unknown_where(spread(node, index.errors != 0))
    return Value(select(node, source.data, index.data), error, source.unsigned_zeros)

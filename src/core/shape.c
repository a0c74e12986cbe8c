#include "core/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"

mci_list_text mci_show(int rank, const int64_t *items) {
  mci_list_text shown = {"["};
  size_t used = 1;
  for (int axis = 0; axis < rank; axis++) {
    used += (size_t)snprintf(shown.text + used, sizeof shown.text - used, "%s%" PRId64,
                             axis ? ", " : "", items[axis]);
  }
  shown.text[used] = ']';
  return shown;
}

mc_status mci_check_list(const mc_shape *list) {
  if (list->rank < 0) {
    return mci_fail(MC_ERROR_SHAPE, "a list is invalid: the call that made it failed");
  }
  if (list->rank > MC_MAX_RANK) {
    return mci_fail(MC_ERROR_LIMIT, "a list has %d entries, and the limit is %d", list->rank,
                    MC_MAX_RANK);
  }
  return MC_OK;
}

mc_status mci_check_rank(int rank) {
  if (rank <= MC_MAX_RANK) return MC_OK;
  return mci_fail(MC_ERROR_LIMIT, "the result would have %d axes, and the limit is %d", rank,
                  MC_MAX_RANK);
}

mc_status mci_check_shape(int rank, const int64_t *shape, int64_t *count) {
  MCI_TRY(mci_check_rank(rank));
  int64_t product = 1;
  bool empty = false;
  for (int axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) {
      return mci_fail(MC_ERROR_SHAPE, "the shape %s has a negative size",
                      mci_show(rank, shape).text);
    }
    empty |= shape[axis] == 0;
    if (__builtin_mul_overflow(product, mci_max(shape[axis], 1), &product) ||
        product > MCI_MAX_COUNT) {
      return mci_fail(MC_ERROR_LIMIT, "the shape %s is too large: the limit is 2^56 elements",
                      mci_show(rank, shape).text);
    }
  }
  *count = empty ? 0 : product;
  return MC_OK;
}

mc_status mci_resolve_axis(int64_t axis, int rank, int *resolved) {
  if (axis < -rank || axis >= rank) {
    return mci_fail(MC_ERROR_AXIS, "axis %" PRId64 " is out of range for rank %d", axis, rank);
  }
  *resolved = (int)(axis < 0 ? axis + rank : axis);
  return MC_OK;
}

mc_status mci_resolve_new_axis(int64_t axis, int rank, uint32_t *seen, int *resolved) {
  MCI_TRY(mci_resolve_axis(axis, rank, resolved));
  if (*seen >> *resolved & 1) return mci_fail(MC_ERROR_AXIS, "axis %d is repeated", *resolved);
  *seen |= 1U << *resolved;
  return MC_OK;
}

int64_t mci_from_end(int64_t position, int64_t size) {
  if (position > MC_END / 2) return size + (position - MC_END);
  return position < 0 ? size + position : position;
}

mc_status mci_resolve_index(int64_t index, int axis, int64_t size, int64_t *resolved) {
  *resolved = mci_from_end(index, size);
  if (*resolved >= 0 && *resolved < size) return MC_OK;
  return mci_fail(MC_ERROR_INDEX, "index %" PRId64 " is out of range for axis %d, of size %" PRId64,
                  index > MC_END / 2 ? *resolved : index, axis, size);
}

bool mci_same_shape(int rank, const int64_t *shape, int other_rank, const int64_t *other) {
  if (rank != other_rank) return false;
  for (int axis = 0; axis < rank; axis++) {
    if (shape[axis] != other[axis]) return false;
  }
  return true;
}

bool mci_broadcasts_to(int rank, const int64_t *shape, int to_rank, const int64_t *to) {
  if (rank > to_rank) return false;
  for (int back = 1; back <= rank; back++) {
    if (shape[rank - back] != 1 && shape[rank - back] != to[to_rank - back]) return false;
  }
  return true;
}

mc_status mci_broadcast(mc_shape *shape, int other_rank, const int64_t *other) {
  for (int back = 1; back <= shape->rank && back <= other_rank; back++) {
    const int64_t mine = shape->dim[shape->rank - back], theirs = other[other_rank - back];
    if (mine != theirs && mine != 1 && theirs != 1) {
      return mci_fail(MC_ERROR_SHAPE,
                      "cannot broadcast %s with %s: axis %d is %" PRId64 " and %" PRId64,
                      mci_show(shape->rank, shape->dim).text, mci_show(other_rank, other).text,
                      -back, mine, theirs);
    }
  }
  const int rank = shape->rank > other_rank ? shape->rank : other_rank;
  for (int back = 1; back <= rank; back++) {
    const int64_t mine = back <= shape->rank ? shape->dim[shape->rank - back] : 1;
    shape->dim[rank - back] = mine == 1 && back <= other_rank ? other[other_rank - back] : mine;
  }
  shape->rank = rank;
  return MC_OK;
}

void mci_dense_strides(int rank, const int64_t *shape, int64_t *strides) {
  int64_t stride = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride *= mci_max(shape[axis], 1);
  }
}

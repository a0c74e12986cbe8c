#include "expr/views.h"

#include <inttypes.h>
#include <string.h>

#include "core/layout.h"

void mci_view_begin(mci_view *view, const mci_node *source) {
  view->rank = 0;
  view->source_rank = source->rank;
  memset(view->start, 0, sizeof view->start);
}

void mci_view_add_axis(mci_view *view, int64_t size, int source_axis, int64_t step) {
  int64_t *steps = view->step[view->rank];
  memset(steps, 0, sizeof *view->step);
  if (step) steps[source_axis] = step;
  view->shape[view->rank++] = size;
}

static int64_t dot(int count, const int64_t *a, const int64_t *b) {
  int64_t sum = 0;
  for (int i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

static bool is_identity(const mci_node *source, const mci_view *view) {
  if (!mci_same_shape(source->rank, source->shape, view->rank, view->shape)) return false;
  for (int axis = 0; axis < view->rank; axis++) {
    if (view->start[axis] != 0) return false;
    for (int along = 0; view->shape[axis] > 1 && along < view->rank; along++) {
      if (view->step[axis][along] != (along == axis)) return false;
    }
  }
  return true;
}

/* The same memory, with the same cache hint. */
static mci_node *restrided(const mci_node *tensor, int64_t offset, int rank, const int64_t *shape,
                           const int64_t *strides) {
  mci_node *node = mci_tensor(tensor->tensor.storage,
                              tensor->tensor.byte_offset + offset * mci_dtype_bytes(tensor->dtype),
                              tensor->dtype, rank, shape, strides);
  if (node) node->op = tensor->op;
  return node;
}

static mci_node *view_of_tensor(const mci_node *source, const mci_view *view) {
  int64_t strides[MC_MAX_RANK];
  bool empty = false;
  for (int axis = 0; axis < view->rank; axis++) {
    strides[axis] = dot(source->rank, view->step[axis], source->parameters);
    empty |= view->shape[axis] == 0;
  }
  const int64_t offset = empty ? 0 : dot(source->rank, view->start, source->parameters);
  return restrided(source, offset, view->rank, view->shape, strides);
}

/* Adds, to `result`, where a displacement in a VIEW node leads in that node's source. */
static void add_displacement(const mci_node *inner, const int64_t *displacement, int64_t *result) {
  const int source_rank = inner->operands[0]->rank;
  for (int axis = 0; axis < inner->rank; axis++) {
    const int64_t *step = mci_view_step(inner->parameters, source_rank, axis);
    for (int along = 0; along < source_rank; along++)
      result[along] += displacement[axis] * step[along];
  }
}

static void compose(const mci_node *inner, const mci_view *outer, mci_view *both) {
  mci_view_begin(both, inner->operands[0]);
  memcpy(both->start, inner->parameters, (size_t)both->source_rank * sizeof *both->start);
  add_displacement(inner, outer->start, both->start);
  for (int axis = 0; axis < outer->rank; axis++) {
    mci_view_add_axis(both, outer->shape[axis], 0, 0);
    add_displacement(inner, outer->step[axis], both->step[axis]);
  }
}

mci_node *mci_apply_view(mci_node *source, const mci_view *view) {
  if (!source || is_identity(source, view)) return source;
  if (source->kind == MCI_TENSOR) return view_of_tensor(source, view);
  if (source->kind == MCI_VIEW) {
    mci_view both;
    compose(source, view, &both);
    return mci_apply_view(source->operands[0], &both);
  }
  const size_t row = (size_t)source->rank;
  mci_node *node = mci_new_node(MCI_VIEW, source->dtype, view->rank, view->shape, &source, 1,
                                row * (size_t)(view->rank + 1));
  if (!node) return NULL;
  memcpy(node->parameters, view->start, row * sizeof(int64_t));
  for (int axis = 0; axis < view->rank; axis++) {
    memcpy(node->parameters + row * (size_t)(axis + 1), view->step[axis], row * sizeof(int64_t));
  }
  return node;
}

mci_node *mci_broadcast_to(mci_node *source, int rank, const int64_t *shape) {
  if (!source) return NULL;
  if (!mci_broadcasts_to(source->rank, source->shape, rank, shape)) {
    return mci_fail_null(MC_ERROR_SHAPE, "cannot broadcast %s to %s", MCI_SHOW(source),
                         mci_show(rank, shape).text);
  }
  mci_view view;
  mci_view_begin(&view, source);
  for (int axis = 0, along = source->rank - rank; axis < rank; axis++, along++) {
    mci_view_add_axis(&view, shape[axis], along, along >= 0 && source->shape[along] != 1);
  }
  return mci_apply_view(source, &view);
}

mci_node *mci_reshape(mci_node *source, int rank, const int64_t *shape) {
  int64_t count, strides[MC_MAX_RANK];
  if (!source || mci_check_shape(rank, shape, &count) != MC_OK) return NULL;
  if (count != source->count) {
    return mci_fail_null(MC_ERROR_SHAPE,
                         "cannot reshape %s, which has %" PRId64
                         " elements, to %s, which has %" PRId64,
                         MCI_SHOW(source), source->count, mci_show(rank, shape).text, count);
  }
  if (source->kind == MCI_RESHAPE) source = source->operands[0];
  if (mci_same_shape(source->rank, source->shape, rank, shape)) return source;
  if (source->kind == MCI_TENSOR &&
      (count == 0 ||
       mci_restride(source->rank, source->shape, source->parameters, rank, shape, strides))) {
    return restrided(source, 0, rank, shape, count ? strides : NULL);
  }
  return mci_new_node(MCI_RESHAPE, source->dtype, rank, shape, &source, 1, 0);
}

mci_node *mci_insert_axis(mci_node *source, int axis) {
  if (!source) return NULL;
  if (source->rank == MC_MAX_RANK) {
    return mci_fail_null(MC_ERROR_LIMIT, "it needs one axis more than the limit of %d",
                         MC_MAX_RANK);
  }
  mci_view view;
  mci_view_begin(&view, source);
  for (int along = 0; along <= source->rank; along++) {
    if (along == axis) mci_view_add_axis(&view, 1, 0, 0);
    if (along < source->rank) mci_view_add_axis(&view, source->shape[along], along, 1);
  }
  return mci_apply_view(source, &view);
}

mci_node *mci_remove_axes(mci_node *source, uint32_t axes) {
  if (!source) return NULL;
  mci_view view;
  mci_view_begin(&view, source);
  for (int along = 0; along < source->rank; along++) {
    if (!(axes >> along & 1)) mci_view_add_axis(&view, source->shape[along], along, 1);
  }
  return mci_apply_view(source, &view);
}

mci_node *mci_resize_axis(mci_node *source, int axis, int64_t size) {
  if (!source) return NULL;
  mci_view view;
  mci_view_begin(&view, source);
  for (int along = 0; along < source->rank; along++) {
    mci_view_add_axis(&view, along == axis ? size : source->shape[along], along, 1);
  }
  if (size <= source->shape[axis]) return mci_apply_view(source, &view);
  if (source->count == 0) return mci_filled(source->dtype, view.rank, view.shape, 0);
  return mci_new_node(MCI_PAD, source->dtype, view.rank, view.shape, &source, 1, 0);
}

mci_node *mci_filled(mc_dtype dtype, int rank, const int64_t *shape, int64_t value) {
  return mci_broadcast_to(mci_constant(mci_convert(mci_integer_scalar(value), dtype)), rank, shape);
}

/* Turns an index of a view node into the index of the same element in its source. */
static void follow_view(const mci_node *node, int64_t *index) {
  const mci_node *source = node->operands[0];
  int64_t moved[MC_MAX_RANK];
  if (node->kind == MCI_VIEW) {
    memcpy(moved, node->parameters, (size_t)source->rank * sizeof *moved);
    add_displacement(node, index, moved);
  } else {
    mci_dense_strides(node->rank, node->shape, moved);
    int64_t flat = dot(node->rank, index, moved);
    for (int axis = source->rank - 1; axis >= 0; flat /= source->shape[axis--]) {
      moved[axis] = flat % source->shape[axis];
    }
  }
  memcpy(index, moved, (size_t)source->rank * sizeof *moved);
}

mci_node *mci_element(mci_node *source, const mc_shape *at) {
  if (!source || mci_check_list(at) != MC_OK) return NULL;
  if (at->rank != source->rank) {
    return mci_fail_null(MC_ERROR_INDEX, "the index %s does not have the rank of the shape %s",
                         mci_show(at->rank, at->dim).text, MCI_SHOW(source));
  }
  mci_view view;
  mci_view_begin(&view, source);
  for (int axis = 0; axis < source->rank; axis++) {
    if (mci_resolve_index(at->dim[axis], axis, source->shape[axis], &view.start[axis]) != MC_OK) {
      return NULL;
    }
  }
  for (; mci_is_view(source->kind); source = source->operands[0]) follow_view(source, view.start);
  view.source_rank = source->rank;
  return mci_apply_view(source, &view);
}

bool mci_view_repeats(const mci_node *node) {
  if (node->count <= 1 || node->kind == MCI_RESHAPE) return false;
  if (node->kind == MCI_TENSOR)
    return mci_repeats_addresses(node->rank, node->shape, node->parameters);
  const mci_node *source = node->operands[0];
  int64_t dense[MC_MAX_RANK], strides[MC_MAX_RANK];
  mci_dense_strides(source->rank, source->shape, dense);
  for (int axis = 0; axis < node->rank; axis++) {
    strides[axis] = dot(source->rank, mci_view_step(node->parameters, source->rank, axis), dense);
  }
  return mci_repeats_addresses(node->rank, node->shape, strides);
}

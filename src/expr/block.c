/* Blocks. One is a gather of rows and then of columns, whose indices are the position plus a count.
 * The position is thus a value that a run binds, and no part of a schedule's key. */
#include <inttypes.h>

#include "expr/call.h"
#include "expr/elementwise.h"
#include "expr/hints.h"
#include "expr/indexing.h"
#include "expr/views.h"

/* `count` indices from each position, along a new last axis. One that overflows is far outside. */
static mci_node *indices_from(mci_node *position, int64_t count) {
  if (position && position->rank) position = mci_insert_axis(position, position->rank);
  return position ? mci_binary(MCI_OP_ADD, position,
                               mci_new_node(MCI_IOTA, MC_I64, 1, &count, NULL, 0, 0))
                  : NULL;
}

/* [surfaces..., positions..., height, width] */
static mci_node *window(mci_node *surface, mci_node *y, mci_node *x, int64_t height,
                        int64_t width) {
  mc_shape positions = mci_shape_of(y);
  if (mci_broadcast(&positions, x->rank, x->shape) != MC_OK) return NULL;
  y = mci_broadcast_to(y, positions.rank, positions.dim);
  if (!y) return NULL;
  /* Blocks at several positions may overlap. */
  const int mode = MCI_ZEROED | (y->count <= 1 ? MCI_DISTINCT : 0);
  mci_node *rows = mci_gather(surface, surface->rank - 2, indices_from(y, height), mode);
  if (!rows) return NULL;
  mci_node *columns = mci_insert_axis(indices_from(x, width), x->rank);
  while (columns && columns->rank < rows->rank) columns = mci_insert_axis(columns, 0);
  return mci_gather_along(rows, rows->rank - 1, columns, mode);
}

/* Starts a view with all but the last two axes. */
static void begin_view(mci_view *view, const mci_node *block) {
  mci_view_begin(view, block);
  for (int axis = 0; axis < block->rank - 2; axis++)
    mci_view_add_axis(view, block->shape[axis], axis, 1);
}

static mci_node *pack_rows(mci_node *block) {
  const int bytes = mci_dtype_bytes(block->dtype), group = 4 / bytes, axis = block->rank - 2;
  const int64_t height = mci_divide_up(block->shape[axis], group);
  mci_node *bits =
      mci_resize_axis(mci_bitcast(block, bytes == 1 ? MC_U8 : MC_U16), axis, height * group);
  mci_node *packed = NULL;
  for (int row = 0; bits && row < group; row++) {
    mci_view view;
    begin_view(&view, bits);
    mci_view_add_axis(&view, height, axis, group);
    mci_view_add_axis(&view, bits->shape[axis + 1], axis + 1, 1);
    view.start[axis] = height ? row : 0;
    mci_node *part = mci_cast(mci_apply_view(bits, &view), MC_U32);
    if (row) {
      part = mci_binary(MCI_OP_SHL, part, mci_weak_integer((int64_t)8 * bytes * row));
      part = mci_binary(MCI_OP_BITOR, packed, part);
    }
    if (!part) return NULL;
    packed = part;
  }
  return packed;
}

static mc_status check_block(const mci_node *surface, const mc_shape *shape,
                             const mci_options *options) {
  if (surface->rank < 2) {
    return mci_fail(MC_ERROR_SHAPE, "a surface needs at least 2 axes, and the shape is %s",
                    MCI_SHOW(surface));
  }
  if (shape->rank != 2) {
    return mci_fail(MC_ERROR_SHAPE, "a block's shape is MC_SHAPE(h, w), not %s",
                    mci_show(shape->rank, shape->dim).text);
  }
  if (mci_option_given(options, MC_OPT_VNNI) && mci_dtype_bytes(surface->dtype) > 2) {
    return mci_fail(MC_ERROR_DTYPE, "MC_VNNI packs 8- or 16-bit values, and the surface is %s",
                    mc_dtype_name(surface->dtype));
  }
  const int64_t blocks = mci_integer_option(options, MC_OPT_COUNT, 1);
  if (blocks < 0) return mci_fail(MC_ERROR_VALUE, "MC_COUNT(%" PRId64 ") is negative", blocks);
  int64_t count;
  MCI_TRY(mci_check_shape(2, shape->dim, &count));
  return mci_check_shape(3, (int64_t[]){blocks, shape->dim[0], shape->dim[1]}, &count);
}

static mci_node *block(mci_node *surface, mci_node *y, mci_node *x, const mc_shape *shape,
                       const mci_options *options) {
  if (check_block(surface, shape, options) != MC_OK) return NULL;
  surface = mci_hinted(surface, options);
  y = surface ? mci_as_index(y) : NULL;
  x = y ? mci_as_index(x) : NULL;
  const mc_opt *blocks = mci_option_given(options, MC_OPT_COUNT);
  mci_node *all =
      x ? window(surface, y, x, shape->dim[0], shape->dim[1] * (blocks ? blocks->integer : 1))
        : NULL;
  if (!all) return NULL;
  if (blocks && all->rank == MC_MAX_RANK) {
    return mci_fail_null(MC_ERROR_LIMIT, "MC_COUNT needs one axis more than the limit of %d",
                         MC_MAX_RANK);
  }
  mci_view view;
  begin_view(&view, all);
  if (blocks) mci_view_add_axis(&view, blocks->integer, all->rank - 1, shape->dim[1]);
  const int first = mci_option_given(options, MC_OPT_TRANSPOSED) != NULL;
  mci_view_add_axis(&view, shape->dim[first], all->rank - 2 + first, 1);
  mci_view_add_axis(&view, shape->dim[1 - first], all->rank - 1 - first, 1);
  mci_node *result = mci_apply_view(all, &view);
  return result && mci_option_given(options, MC_OPT_VNNI) ? pack_rows(result) : result;
}

static mci_node *build_block(const mci_arguments *call) {
  const mc_shape *at = &call->options.positional[0]->list;
  if (at->rank != 2) {
    return mci_fail_null(MC_ERROR_INDEX, "a block's position is MC_AT(y, x), not %s",
                         mci_show(at->rank, at->dim).text);
  }
  return block(call->operands[0], mci_constant(mci_integer_scalar(at->dim[0])),
               mci_constant(mci_integer_scalar(at->dim[1])), &call->options.positional[1]->list,
               &call->options);
}

static mci_node *build_block_at(const mci_arguments *call) {
  return block(call->operands[0], call->operands[1], call->operands[2],
               &call->options.positional[0]->list, &call->options);
}

#define OPTIONS (MCI_TAKES(COUNT) | MCI_TAKES(TRANSPOSED) | MCI_TAKES(VNNI) | MCI_HINT_OPTIONS)

const mci_builder mci_block_builders[] = {{"mc_block", build_block, .operand_count = 1,
                                           .signature = {.positional = "ll", .options = OPTIONS}},
                                          {"mc_block_at", build_block_at, .operand_count = 3,
                                           .signature = {.positional = "l", .options = OPTIONS}},
                                          {0}};

/* The matrix product. BLAS does what it is good at; the rest is products and sums, which fuse. */
#include <inttypes.h>
#include <limits.h>

#include "expr/call.h"
#include "expr/elementwise.h"
#include "expr/views.h"
#include "numerics/reductions.h"

static mci_node *with_rank(mci_node *node, int rank) {
  while (node && node->rank < rank) node = mci_insert_axis(node, 0);
  return node;
}

static mci_node *composed_product(mci_node *left, mci_node *right) {
  const int inner = left->rank - 1;
  const bool logical = left->dtype == MC_BOOL;
  mci_node *terms = mci_binary(logical ? MCI_OP_BITAND : MCI_OP_MUL,
                               mci_insert_axis(left, inner + 1), mci_insert_axis(right, inner - 1));
  return mci_remove_axes(mci_reduce(logical ? MCI_MAX : MCI_SUM, terms, 1U << inner), 1U << inner);
}

/* `count` elements of one axis. */
static mci_node *part_of(mci_node *matrices, int along, int64_t first, int64_t count) {
  mci_view view;
  mci_view_begin(&view, matrices);
  view.start[along] = first;
  for (int axis = 0; axis < matrices->rank; axis++)
    mci_view_add_axis(&view, axis == along ? count : matrices->shape[axis], axis, 1);
  return mci_apply_view(matrices, &view);
}

/* With so few terms BLAS spends its time on calls and on packing, where a kernel would have the
 * result. A product with few results is not worth compiling for. */
static bool is_worth_unrolling(const mci_node *left, const mci_node *right, const mc_shape *shape) {
  enum { FEW_TERMS = 4, SMALL_SIDE = 16, MANY_RESULTS = 4096 };
  const int rank = right->rank;
  const int64_t m = left->shape[rank - 2], k = left->shape[rank - 1], n = right->shape[rank - 1];
  double results = 1;
  for (int axis = 0; axis < rank; axis++) results *= (double)shape->dim[axis];
  if (results < MANY_RESULTS) return false;
  if (k <= FEW_TERMS) return true;
  /* Where one right matrix is shared, BLAS needs only one call. */
  if (right->count == k * n || m > SMALL_SIDE || n > SMALL_SIDE) return false;
  /* Each term costs twice as much if it is complex, or if the rows are too short for a vector. */
  return k <= SMALL_SIDE >> (mci_is_complex(left->dtype) + (n < SMALL_SIDE / 2));
}

/* Each column times the matching row, added up elementwise. */
static mci_node *unrolled_product(mci_node *left, mci_node *right) {
  const int inner = left->rank - 1;
  mci_node *total = NULL;
  for (int64_t i = 0; i < left->shape[inner]; i++) {
    mci_node *term =
        mci_binary(MCI_OP_MUL, part_of(left, inner, i, 1), part_of(right, inner - 1, i, 1));
    total = i ? mci_binary(MCI_OP_ADD, total, term) : term;
  }
  return total;
}

static mci_node *library_product(mci_node *left, mci_node *right, const mc_shape *batch) {
  if (!left || !right) return NULL;
  const int rank = left->rank;
  mc_shape shape = *batch;
  shape.dim[rank - 2] = left->shape[rank - 2];
  shape.dim[rank - 1] = right->shape[rank - 1];
  return mci_new_node(MCI_MATMUL, left->dtype, rank, shape.dim, (mci_node *[]){left, right}, 2, 0);
}

enum { CHUNKS = 64, LEAST_CHUNK = 1024, FEW_RESULTS = 1024 };

/* A stack of equal parts of a matrix, which leaves out the remainder. */
static mci_node *chunks_of(mci_node *matrix, int along) {
  const int64_t length = matrix->shape[along] / CHUNKS;
  mci_view view;
  mci_view_begin(&view, matrix);
  mci_view_add_axis(&view, CHUNKS, along, length);
  for (int axis = 0; axis < 2; axis++)
    mci_view_add_axis(&view, axis == along ? length : matrix->shape[axis], axis, 1);
  return mci_apply_view(matrix, &view);
}

/* A few results of many terms cannot be shared among threads, but a batch of partial sums can. */
static mci_node *chunked_product(mci_node *left, mci_node *right) {
  const int64_t rest = left->shape[1] % CHUNKS, first = left->shape[1] - rest;
  mci_node *partials = library_product(chunks_of(left, 1), chunks_of(right, 0),
                                       &(mc_shape){.rank = 1, .dim = {CHUNKS}});
  mci_node *total = mci_remove_axes(mci_reduce(MCI_SUM, partials, 1), 1);
  if (rest == 0) return total;
  return mci_binary(MCI_OP_ADD, total,
                    library_product(part_of(left, 1, first, rest), part_of(right, 0, first, rest),
                                    &(mc_shape){0}));
}

/* Both are stacks of matrices, of one rank and dtype. */
static mci_node *product(mci_node *left, mci_node *right) {
  if (!left || !right) return NULL;
  const int rank = left->rank;
  const int64_t m = left->shape[rank - 2], k = left->shape[rank - 1], n = right->shape[rank - 1];
  mc_shape shape = mci_shape_of(left);
  shape.rank -= 2;
  if (mci_broadcast(&shape, rank - 2, right->shape) != MC_OK) {
    return mci_fail_null(MC_ERROR_SHAPE, "the batch axes of %s and %s do not match: %s",
                         MCI_SHOW(left), MCI_SHOW(right), mci_pending_cause());
  }
  shape.dim[rank - 1] = n;
  if (k == 0) return mci_filled(left->dtype, rank, shape.dim, 0);
  /* A dot product is more accurate as a sum, and takes its operands' expressions into its kernel.
   */
  if (!mci_is_inexact(left->dtype) || (m == 1 && n == 1) || mci_max(mci_max(m, n), k) > INT_MAX) {
    return composed_product(left, right);
  }
  if (is_worth_unrolling(left, right, &shape)) return unrolled_product(left, right);
  if (rank == 2 && m * n <= FEW_RESULTS && k / CHUNKS >= LEAST_CHUNK)
    return chunked_product(left, right);
  return library_product(left, right, &shape);
}

static mci_node *build_matmul(const mci_arguments *call) {
  mci_node *left = call->operands[0], *right = call->operands[1];
  if (left->rank == 0 || right->rank == 0) {
    return mci_fail_null(MC_ERROR_SHAPE, "cannot multiply %s by %s: for a scalar, use mc_mul",
                         MCI_SHOW(left), MCI_SHOW(right));
  }
  const bool row = left->rank == 1, column = right->rank == 1;
  const int64_t columns = left->shape[left->rank - 1],
                rows = right->shape[column ? 0 : right->rank - 2];
  if (columns != rows) {
    return mci_fail_null(MC_ERROR_SHAPE,
                         "cannot multiply %s by %s: the inner sizes are %" PRId64 " and %" PRId64,
                         MCI_SHOW(left), MCI_SHOW(right), columns, rows);
  }
  const int rank = (int)mci_max(mci_max(left->rank, right->rank), 2);
  const mc_dtype dtype = mci_promote(left->dtype, right->dtype), working = mci_working_dtype(dtype);
  left = with_rank(mci_cast(left, working), rank);
  right = mci_cast(right, working);
  right = with_rank(column ? mci_insert_axis(right, 1) : right, rank);
  return mci_remove_axes(mci_cast(product(left, right), dtype),
                         (uint32_t)row << (rank - 2) | (uint32_t)column << (rank - 1));
}

const mci_builder mci_matmul_builders[] = {{.name = "mc_matmul", build_matmul, .operand_count = 2},
                                           {0}};

/* The matrix product, as a contraction of two operands. */
#include <inttypes.h>

#include "expr/call.h"
#include "expr/elementwise.h"
#include "numerics/contraction.h"
#include "numerics/product.h"

/* The batch's modes follow, from its last axis back. */
enum { ROWS, COLUMNS, INNER, LAST_BATCH };

static int batch_rank(const mci_node *node) { return (int)mci_max(node->rank - 2, 0); }

static mci_moded as_matrices(mci_node *node, mc_dtype dtype, int rows, int columns) {
  mci_moded matrices = {mci_cast(node, dtype), {INNER}};
  if (node->rank == 1) return matrices;
  const int batch = batch_rank(node);
  for (int axis = 0; axis < batch; axis++) matrices.modes[axis] = LAST_BATCH + batch - 1 - axis;
  matrices.modes[batch] = rows;
  matrices.modes[batch + 1] = columns;
  return matrices;
}

mci_node *mci_matrix_product(mci_node *left, mci_node *right) {
  if (!left || !right) return NULL;
  if (left->rank == 0 || right->rank == 0) {
    return mci_fail_null(MC_ERROR_SHAPE, "cannot multiply %s by %s: for a scalar, use mc_mul",
                         MCI_SHOW(left), MCI_SHOW(right));
  }
  const int64_t columns = left->shape[left->rank - 1], rows = right->shape[batch_rank(right)];
  if (columns != rows) {
    return mci_fail_null(MC_ERROR_SHAPE,
                         "cannot multiply %s by %s: the inner sizes are %" PRId64 " and %" PRId64,
                         MCI_SHOW(left), MCI_SHOW(right), columns, rows);
  }
  mc_shape batch = mci_shape_of(left);
  batch.rank = batch_rank(left);
  if (mci_broadcast(&batch, batch_rank(right), right->shape) != MC_OK) {
    return mci_fail_null(MC_ERROR_SHAPE, "the batch axes of %s and %s do not match: %s",
                         MCI_SHOW(left), MCI_SHOW(right), mci_pending_cause());
  }
  mci_mode_list result = {0};
  for (int i = batch.rank - 1; i >= 0; i--) result.modes[result.rank++] = LAST_BATCH + i;
  if (left->rank > 1) result.modes[result.rank++] = ROWS;
  if (right->rank > 1) result.modes[result.rank++] = COLUMNS;
  const mc_dtype dtype = mci_promote(left->dtype, right->dtype);
  const mci_moded operands[] = {as_matrices(left, dtype, ROWS, INNER),
                                as_matrices(right, dtype, INNER, COLUMNS)};
  return mci_product(&operands[0], &operands[1], &result, MCI_PREFER_LIBRARY);
}

static mci_node *build_matmul(const mci_arguments *call) {
  return mci_scale_product(mci_matrix_product(call->operands[0], call->operands[1]),
                           &call->options);
}

const mci_builder mci_matmul_builders[] = {{.name = "mc_matmul",
                                            build_matmul,
                                            .operand_count = 2,
                                            .signature = {.options = MCI_SCALING_OPTIONS}},
                                           {0}};

/* mc_sort and mc_argsort. The procedure takes rows, so another axis is viewed as the last. */
#include "expr/elementwise.h"
#include "expr/indexing.h"
#include "expr/procedures.h"
#include "numerics/order/order.h"

static mci_node *call_sort(mci_node *rows, bool positions, bool descending) {
  if (!rows) return NULL;
  const mci_procedure_request request = {
      .name = positions ? "argsort" : "sort",
      .input_count = 1,
      .operand_count = 1,
      .operands = {rows},
      .output_count = 1,
      .outputs = {{positions ? MC_I64 : rows->dtype, mci_shape_of(rows)}},
      .settings = {[MCI_SORT_POSITIONS_AT] = positions, [MCI_SORT_DESCENDING_AT] = descending}};
  return mci_call_procedure(MCI_PROCEDURE_SORT, &request);
}

static bool is_in_order(const mci_node *rows) {
  return rows->count == 0 || rows->shape[rows->rank - 1] == 1;
}

mci_node *mci_argsort_rows(mci_node *rows, bool descending) {
  if (!rows) return NULL;
  if (is_in_order(rows)) return mci_filled(MC_I64, rows->rank, rows->shape, 0);
  return call_sort(mci_cast(rows, mci_ordered_dtype(rows->dtype)), true, descending);
}

mci_node *mci_sort_rows(mci_node *rows, bool descending) {
  if (!rows) return NULL;
  if (is_in_order(rows)) return mci_cast(rows, rows->dtype);
  if (mci_is_complex(rows->dtype))
    return mci_gather_along(rows, rows->rank - 1, mci_argsort_rows(rows, descending), MCI_CLAMPED);
  return mci_cast(call_sort(mci_cast(rows, mci_ordered_dtype(rows->dtype)), false, descending),
                  rows->dtype);
}

enum { VALUES, POSITIONS };

static mci_node *build_sort(const mci_arguments *call) {
  mci_node *source = call->operands[0];
  int axis;
  if (mci_axis_option(&call->options, source->rank, -1, &axis) != MC_OK) return NULL;
  mci_node *sorted = (call->builder->variant == POSITIONS ? mci_argsort_rows : mci_sort_rows)(
      mci_move_axis(source, axis, source->rank - 1),
      mci_option_given(&call->options, MC_OPT_DESCENDING));
  return mci_move_axis(sorted, source->rank - 1, axis);
}

#define SORT(variant) \
  build_sort, variant, 1, { .options = MCI_TAKES_AXIS | MCI_TAKES(DESCENDING) }

const mci_builder mci_sort_builders[] = {
    {.name = "mc_sort", SORT(VALUES)}, {.name = "mc_argsort", SORT(POSITIONS)}, {0}};

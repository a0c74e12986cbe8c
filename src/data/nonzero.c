/* mc_nonzero and mc_flatnonzero. */
#include <matc/order.h>

#include "data/selection.h"
#include "exec/run.h"
#include "expr/handle.h"
#include "expr/statements.h"
#include "formula/compose.h"
#include "numerics/order/order.h"

static mci_node *flat_positions(mc_exec exec, mci_node *source) {
  return mci_selected_positions(exec,
                                mci_find_selection(exec, mci_as_vector(mci_cast(source, MC_BOOL))));
}

static mci_node *coordinates(mc_exec exec, mci_node *source) {
  if (!source) return NULL;
  if (source->rank == 0)
    return mci_fail_null(MC_ERROR_SHAPE, "a scalar has no axes: use mc_flatnonzero");
  mci_node *flat = flat_positions(exec, source);
  if (!flat) return NULL;
  mci_node *rows = mci_new_tensor(MC_I64, 2, (int64_t[]){source->rank, flat->count});
  int64_t stride = 1;
  for (int axis = source->rank - 1; flat->count && axis >= 0; axis--) {
    const int64_t size = source->shape[axis];
    mci_node *index =
        source->rank == 1 ? flat : MCI_FORMULA(flat / stride % size, flat, stride, size);
    if (mci_run_on(exec, mci_assign(mci_slice_axis(rows, 0, axis, 1, 1), index)) != MC_OK)
      return NULL;
    stride *= size;
  }
  return rows;
}

mc_tensor(mc_flatnonzero)(mc_exec exec, mc_expr e) {
  const mci_consumer call = mci_begin("mc_flatnonzero");
  return mci_end_owned(call, flat_positions(exec, mci_value(e)), true);
}

mc_tensor(mc_nonzero)(mc_exec exec, mc_expr e) {
  const mci_consumer call = mci_begin("mc_nonzero");
  return mci_end_owned(call, coordinates(exec, mci_value(e)), true);
}

/* mc_unique and its relatives, which select the first of each run of equal sorted values. */
#include <matc/order.h>

#include "data/selection.h"
#include "exec/run.h"
#include "expr/handle.h"
#include "expr/indexing.h"
#include "expr/owned.h"
#include "expr/statements.h"
#include "formula/compose.h"
#include "generators/ranges.h"
#include "numerics/order/order.h"

static mci_selection select_firsts(mc_exec exec, mci_node *sorted, bool equal_nan) {
  if (!sorted) return (mci_selection){0};
  mci_node *at = mci_iota(sorted->count, 0), *before = mci_neighbours(sorted, -1);
  mci_node *differs = MCI_FORMULA(sorted != before, sorted, before);
  if (equal_nan) differs = MCI_FORMULA(differs && before == before, differs, before);
  return mci_find_selection(exec, MCI_FORMULA(at == 0 || differs, at, differs));
}

static mci_node *sorted_values(mc_exec exec, mc_expr e) {
  return mci_compute_on(exec, mci_sort_rows(mci_as_vector(mci_value(e)), false));
}

mc_tensor(mc_unique)(mc_exec exec, mc_expr e) {
  const mci_consumer call = mci_begin("mc_unique");
  mci_node *sorted = sorted_values(exec, e);
  return mci_end_owned(call, mci_selected_values(exec, select_firsts(exec, sorted, true), sorted),
                       true);
}

/* Gives the values' handle. Either both are owned, or both are the same error. */
static mc_tensor end_with_two(mci_consumer call, mci_node *values, mci_node *other,
                              mc_tensor *other_handle) {
  const mc_tensor owned = values && other ? mci_own(other, true) : (mc_tensor){0};
  const mc_tensor first = mci_end_owned(call, owned.id ? values : NULL, true);
  const bool failed = mci_kind_of(first) == MCI_ERROR_HANDLE;
  if (failed && owned.id) mci_free_owned(owned);
  *other_handle = failed ? first : owned;
  return first;
}

static mci_node *run_lengths(mc_exec exec, mci_selection firsts) {
  mci_node *start = mci_selected_positions(exec, firsts);
  if (!firsts.totals || !start) return NULL;
  const int64_t length = firsts.totals->count;
  mci_node *next = mci_neighbours(start, 1);
  return mci_compute_on(exec,
                        MCI_FORMULA((next > start ? next : length) - start, next, start, length));
}

mc_unique_counts_result(mc_unique_counts)(mc_exec exec, mc_expr e) {
  const mci_consumer call = mci_begin("mc_unique_counts");
  mci_node *sorted = sorted_values(exec, e);
  const mci_selection firsts = select_firsts(exec, sorted, false);
  mci_node *values = mci_selected_values(exec, firsts, sorted);
  mc_unique_counts_result result = {0};
  result.values =
      end_with_two(call, values, values ? run_lengths(exec, firsts) : NULL, &result.counts);
  return result;
}

static mci_node *run_numbers(mc_exec exec, const mci_node *source, mci_node *order,
                             mci_node *total) {
  mci_node *numbers = mci_new_tensor(MC_I64, source->rank, source->shape);
  if (!source->count) return numbers;
  mci_node *destination = mci_gather(mci_as_vector(numbers), 0, order, MCI_ZEROED | MCI_DISTINCT);
  return mci_run_on(exec, mci_assign(destination, MCI_FORMULA(total - 1, total))) == MC_OK ? numbers
                                                                                           : NULL;
}

mc_unique_inverse_result(mc_unique_inverse)(mc_exec exec, mc_expr e) {
  const mci_consumer call = mci_begin("mc_unique_inverse");
  mci_node *source = mci_value(e), *flat = mci_compute_on(exec, mci_as_vector(source));
  mci_node *order = mci_compute_on(exec, mci_argsort_rows(flat, false));
  mci_node *sorted = mci_compute_on(exec, mci_gather(flat, 0, order, MCI_CLAMPED));
  const mci_selection firsts = select_firsts(exec, sorted, false);
  mci_node *values = mci_selected_values(exec, firsts, sorted);
  mc_unique_inverse_result result = {0};
  result.values =
      end_with_two(call, values, values ? run_numbers(exec, source, order, firsts.totals) : NULL,
                   &result.inverse_indices);
  return result;
}

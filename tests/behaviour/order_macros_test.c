/* The macros of matc/order.h. tests/numpy checks the values. */
#include "support/scenario.h"

SCENARIO(OrderMacros, TheBuildersTakeTheirOptions) {
  const mc_tensor x = mc_temp(mc_new(MC_F32, MC_SHAPE(3, 5)));
  const mc_tensor q = mc_temp(mc_array(MC_F64, MC_SHAPE(2), 0.25, 0.75));
  CHECK(mc_rank(mc_cumsum(x)) == 1 && mc_rank(mc_cumprod(x, 0)) == 2);
  CHECK(mc_rank(mc_cummax(x, MC_AXIS(1))) == 2 && mc_rank(mc_cummin(x)) == 1);
  CHECK(mc_count(mc_diff(x, MC_N(2), MC_AXIS(0))) == 5);
  CHECK(mc_dtype_of(mc_sort(x, 0, MC_DESCENDING)) == MC_F32);
  CHECK(mc_dtype_of(mc_argsort(x)) == MC_I64);
  CHECK(mc_count(mc_searchsorted(x, 0.5, MC_SIDE_RIGHT)) == 3);
  CHECK(mc_rank(mc_median(x, 0, 1, MC_KEEPDIMS)) == 2);
  CHECK(mc_count(mc_quantile(x, q, 0, MC_NEAREST)) == 10);
  CHECK(mc_count(mc_percentile(x, 95, 1)) == 3);
  CHECK(mc_count(MC(percentile(cumsum(x, 1), 95, 0) - median(sort(x, MC_DESCENDING)), x)) == 5);
  CHECK_FAILS(mc_rank(mc_cumsum(x, MC_DESCENDING)), OPTION, "does not take MC_DESCENDING");
}

SCENARIO(OrderMacros, ResultsWhoseSizeDependsOnTheDataAreOwned) {
  const mc_tensor x = mc_temp(mc_array(MC_F32, MC_SHAPE(9), 0, 4, 1, 1, 5, 5, 5, 2, 3));
  const mc_tensor peaks = mc_find_peaks(exec, x), high = mc_find_peaks(exec, x, MC_HEIGHT(4.5));
  const mc_tensor flat = mc_flatnonzero(exec, x), rows = mc_nonzero(exec, x);
  const mc_tensor distinct = mc_unique(exec, x);
  const mc_unique_counts_result counted = mc_unique_counts(exec, x);
  const mc_unique_inverse_result inverse = mc_unique_inverse(exec, x);
  CHECK(mc_count(peaks) == 2 && mc_item(high) == 5);
  CHECK(mc_count(flat) == 8 && mc_rank(rows) == 2 && mc_count(distinct) == 6);
  CHECK(mc_get(counted.counts, MC_AT(5)) == 3 && mc_get(inverse.inverse_indices, MC_AT(1)) == 4);
  mc_free(peaks, high, flat, rows, distinct, counted.values, counted.counts, inverse.values,
          inverse.inverse_indices);
  mc_unique_counts_result failed;
  CHECK_FAILS(failed = mc_unique_counts(exec, mc_diff(x, MC_N(-1))), OPTION, "negative");
  CHECK(mc_status_of(failed.values) == MC_ERROR_OPTION);
  CHECK(mc_status_of(failed.counts) == MC_ERROR_OPTION);
  CHECK(mc_check() == MC_ERROR_OPTION);
}

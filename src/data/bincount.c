/* mc_bincount, whose result's size depends on the data. */
#include <inttypes.h>
#include <matc/statistics.h>

#include "data/selection.h"
#include "data/transfer.h"
#include "expr/handle.h"
#include "expr/views.h"
#include "formula/compose.h"
#include "numerics/statistics/tally.h"

static mc_status count_bins(mc_exec exec, mci_node *x, int64_t *count) {
  if (x->count == 0) return MC_OK;
  const int64_t beyond = INT32_MAX;
  mci_scalar most;
  /* One number says both whether any is negative and which is the largest. */
  MCI_TRY(mci_read_scalar(mci_compute_on(
      exec, MCI_FORMULA(max(x < 0 ? beyond + 1 : x < beyond ? (long long)x : beyond), x, beyond)),
      &most));
  if (most.integer > beyond) return mci_fail(MC_ERROR_VALUE, "an integer to count is negative");
  *count = mci_max(*count, most.integer + 1);
  return MC_OK;
}

static mci_node *bincount(mc_exec exec, mci_node *x, const mc_opt *options, size_t option_count) {
  static const mci_signature signature = {NULL, MCI_TAKES(WEIGHTS) | MCI_TAKES(MINLENGTH),
                                          "MC_MINLENGTH(n)"};
  mci_options parsed;
  if (!x || mci_parse_options(&signature, options, option_count, &parsed) != MC_OK) return NULL;
  if (mci_is_inexact(x->dtype))
    return mci_fail_null(MC_ERROR_DTYPE, "it counts integers, not %s", mc_dtype_name(x->dtype));
  if (x->rank == 0) return mci_fail_null(MC_ERROR_SHAPE, "a scalar has no axis to count along");
  int64_t count = mci_integer_option(&parsed, MC_OPT_MINLENGTH, 0);
  if (count < 0)
    return mci_fail_null(MC_ERROR_VALUE, "MC_MINLENGTH(%" PRId64 ") is negative", count);
  mci_node *weights = NULL;
  if (mci_option_given(&parsed, MC_OPT_WEIGHTS)) {
    weights =
        mci_broadcast_to(mci_option_operand(&parsed, MC_OPT_WEIGHTS, NULL), x->rank, x->shape);
    if (weights && !mci_is_inexact(weights->dtype)) weights = mci_cast(weights, MC_F64);
    if (!weights) return NULL;
  }
  /* The two runs must see the same integers, even random ones. */
  if (x->kind != MCI_TENSOR) x = mci_compute_on(exec, x);
  if (!x || count_bins(exec, x, &count) != MC_OK) return NULL;
  return mci_compute_on(exec, mci_tally(x, weights, count));
}

mc_tensor(mc_bincount)(mc_exec exec, mc_expr e, const mc_opt *options, size_t option_count) {
  const mci_consumer call = mci_begin("mc_bincount");
  return mci_end_owned(call, bincount(exec, mci_value(e), options, option_count), true);
}

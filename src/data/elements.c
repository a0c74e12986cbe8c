/* Single values: getting, setting, and comparing whole tensors. */
#include <matc/values.h>
#include <math.h>

#include "data/transfer.h"
#include "expr/call.h"
#include "expr/elementwise.h"
#include "expr/handle.h"
#include "expr/views.h"
#include "numerics/reductions.h"

static mc_status check_exact(mci_scalar value, mc_dtype dtype) {
  const double limit = ldexp(1, 64 - mci_is_signed(dtype));
  if (mci_is_inexact(value.dtype)
          ? value.imag == 0 && value.real == trunc(value.real) &&
                value.real >= (double)mci_integer_min(dtype) && value.real < limit
          : mci_fits(value, dtype)) {
    return MC_OK;
  }
  return mci_fail(MC_ERROR_DTYPE, "the %s value %.17g is not exactly an %s",
                  mc_dtype_name(value.dtype), mci_convert(value, MC_F64).real,
                  mc_dtype_name(dtype));
}

/* With no index, the expression must have one element. On failure *value is unchanged. */
static void get(const char *function, mc_expr e, const mc_shape *at, mci_scalar *value) {
  const mci_consumer call = mci_begin(function);
  mci_node *node = at ? mci_element(mci_value(e), at) : mci_value(e);
  if (node && mci_is_complex(node->dtype) && !mci_is_complex(value->dtype)) {
    node = mci_fail_null(MC_ERROR_DTYPE,
                         "the value is complex: use mc_get_complex, mc_real or mc_abs");
  }
  mci_scalar found;
  mc_status status = mci_read_scalar(node, &found);
  if (status == MC_OK && mci_is_integer(value->dtype)) status = check_exact(found, value->dtype);
  if (status == MC_OK) *value = mci_convert(found, value->dtype);
  mci_end(call, status);
}

double(mc_get)(mc_expr e, mc_shape at) {
  mci_scalar value = mci_real_scalar(NAN);
  get("mc_get", e, &at, &value);
  return value.real;
}

double(mc_item)(mc_expr e) {
  mci_scalar value = mci_real_scalar(NAN);
  get("mc_item", e, NULL, &value);
  return value.real;
}

int64_t(mc_get_int)(mc_expr e, mc_shape at) {
  mci_scalar value = mci_integer_scalar(-1);
  get("mc_get_int", e, &at, &value);
  return value.integer;
}

uint64_t(mc_get_uint)(mc_expr e, mc_shape at) {
  mci_scalar value = {.dtype = MC_U64, .natural = UINT64_MAX};
  get("mc_get_uint", e, &at, &value);
  return value.natural;
}

mc_c128(mc_get_complex)(mc_expr e, mc_shape at) {
  mci_scalar value = {.dtype = MC_C128, .real = NAN, .imag = NAN};
  get("mc_get_complex", e, &at, &value);
  return (mc_c128){value.real, value.imag};
}

mc_status(mc_set)(mc_tensor t, mc_shape at, mc_expr value) {
  const mci_consumer call = mci_begin("mc_set");
  return mci_end(call, mci_write_elements(mci_element(mci_value(t), &at), &value, MCI_HANDLES, 1));
}

static bool holds_everywhere(mci_consumer call, mci_node *test) {
  mci_scalar all;
  return mci_end(call, mci_read_scalar(mci_all(test), &all)) == MC_OK && all.integer;
}

static mci_node *equal_arrays(mc_expr first, mc_expr second, const mc_opt *options,
                              size_t option_count) {
  static const mci_signature signature = {.options = MCI_TAKES(EQUAL_NAN)};
  mci_options parsed;
  mci_node *a = mci_value(first), *b = a ? mci_value(second) : NULL;
  if (!b || mci_parse_options(&signature, options, option_count, &parsed) != MC_OK) return NULL;
  if (!mci_same_shape(a->rank, a->shape, b->rank, b->shape)) return mci_weak_integer(0);
  return mci_equal(a, b, mci_option_given(&parsed, MC_OPT_EQUAL_NAN));
}

bool(mc_array_equal)(mc_expr a, mc_expr b, const mc_opt *options, size_t option_count) {
  const mci_consumer call = mci_begin("mc_array_equal");
  return holds_everywhere(call, equal_arrays(a, b, options, option_count));
}

bool(mc_allclose)(mc_expr a, mc_expr b, const mc_opt *options, size_t option_count) {
  const mci_consumer call = mci_begin("mc_allclose");
  return holds_everywhere(call,
                          mci_build_named("isclose", (mc_expr[]){a, b}, 2, options, option_count));
}

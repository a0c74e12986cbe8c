/* Lists, and the options that trail a call's other arguments in any order. */
#ifndef MATC_OPTIONS_H
#define MATC_OPTIONS_H

#include "lift.h"

#define MC_SHAPE(...) MCI_LIST(MCI_COUNT(__VA_ARGS__), MCI_MAP(MCI_INT64, __VA_ARGS__))
#define MC_AT(...) MC_SHAPE(__VA_ARGS__)
#define MC_AXES(...) MC_SHAPE(__VA_ARGS__)
#define MC_SCALAR MCI_LIST(0, 0)

/* A list whose length is known only at run time. The macro takes any integer element type. */
MCI_API mc_shape mc_list(const int64_t *items, int64_t count);
MCI_API mc_shape mci_typed_list(const void *items, int element, int64_t count);
#define mc_list(items, count) mci_typed_list(items, MCI_ELEMENT(items), MCI_INT64(count))

#define MCI_FLAG(key) mci_option(key, 1, 0, 0)
#define MCI_INTEGER(key, n) mci_option(key, MCI_INT64(n), 0, 0)
#define MCI_REAL(key, x) mci_option(key, 0, (double)(x), 0)
#define MCI_DTYPE(dtype) MCI_INTEGER(MC_OPT_DTYPE, dtype)

#define MCI_TEXT_OPTION(text) mci_pointer_option(MC_OPT_TEXT, text, 0)

static inline mc_opt mci_one_operand(mc_opt_key key, mc_expr operand) {
  const mc_expr none = {0};
  return mci_operand_option(key, operand, none);
}

#define MC_NO_OPTION mci_option(MC_OPT_NONE, 0, 0, 0)

/* These two can reach the formula parser already expanded, so they expand to calls it knows. */
MCI_API mc_opt mc_axis(int64_t axis);
MCI_API mc_opt mc_keepdims(void);
#define MC_AXIS(k) mc_axis(k)
#define MC_KEEPDIMS mc_keepdims()

#define MC_N(n) MCI_INTEGER(MC_OPT_N, n)
#define MC_DDOF(n) MCI_INTEGER(MC_OPT_DDOF, n)

#define MC_STEP_LIST(list) mci_list_option(MC_OPT_STEP, list)
#define MC_STEP(...) MC_STEP_LIST(MC_SHAPE(__VA_ARGS__))
#define MC_STRIDES_LIST(list) mci_list_option(MC_OPT_STRIDES, list)
#define MC_STRIDES(...) MC_STRIDES_LIST(MC_SHAPE(__VA_ARGS__))

#define MC_FIXED_SHAPE MCI_FLAG(MC_OPT_FIXED_SHAPE)
#define MC_ON_DEVICE MCI_FLAG(MC_OPT_ON_DEVICE)
#define MC_MANAGED MCI_FLAG(MC_OPT_MANAGED)
#define MC_PINNED MCI_FLAG(MC_OPT_PINNED)

#define MC_UNIFORM MCI_FLAG(MC_OPT_UNIFORM)
#define MC_NORMAL MCI_FLAG(MC_OPT_NORMAL)
#define MC_RANGE(low, high) mci_option(MC_OPT_RANGE, 0, (double)(low), (double)(high))
#define MC_SEED(n) MCI_INTEGER(MC_OPT_SEED, n)
#define MC_SUBSTREAM(k) MCI_INTEGER(MC_OPT_SUBSTREAM, k)

#define MC_RTOL(x) MCI_REAL(MC_OPT_RTOL, x)
#define MC_ATOL(x) MCI_REAL(MC_OPT_ATOL, x)
#define MC_EQUAL_NAN MCI_FLAG(MC_OPT_EQUAL_NAN)

#endif

/* Statistics and norms. Like mc_sum, most reduce all axes unless given some, as bare integers,
 * MC_AXIS(k) or a list, and take MC_KEEPDIMS. Integers give f64, and floats keep their precision.
 */
#ifndef MATC_STATISTICS_H
#define MATC_STATISTICS_H

#include "keywords.h"

/* They divide by the count less MC_DDOF(n), which is 0 by default. */
#define mc_var(...) MCI_APPLY_TO("var", __VA_ARGS__, MC_NO_OPTION)
#define mc_std(...) MCI_APPLY_TO("std", __VA_ARGS__, MC_NO_OPTION)

#define mc_count_nonzero(...) MCI_APPLY_TO("count_nonzero", __VA_ARGS__, MC_NO_OPTION)
#define mc_nansum(...) MCI_APPLY_TO("nansum", __VA_ARGS__, MC_NO_OPTION)
#define mc_nanmean(...) MCI_APPLY_TO("nanmean", __VA_ARGS__, MC_NO_OPTION)
#define mc_logsumexp(...) MCI_APPLY_TO("logsumexp", __VA_ARGS__, MC_NO_OPTION)

/* These keep e's shape. As in SciPy, they work over all axes unless given some. */
#define mc_softmax(...) MCI_APPLY_TO("softmax", __VA_ARGS__, MC_NO_OPTION)
#define mc_log_softmax(...) MCI_APPLY_TO("log_softmax", __VA_ARGS__, MC_NO_OPTION)

/* mc_normalize(e, options...), along the last axis unless given others. It divides by the norm
 * MC_ORD(p), by default 2; or it does one of MC_ZSCORE and MC_UNIT_STD, which take MC_DDOF,
 * MC_CENTER and MC_RANGE(low, high). Where the divisor would be 0, it is 1. */
#define mc_normalize(...) MCI_APPLY_TO("normalize", __VA_ARGS__, MC_NO_OPTION)

/* NumPy's linalg.norm: with no MC_ORD(p), the root of the sum of squares. With one, or with
 * MC_FROBENIUS or MC_NUCLEAR, it is a vector norm over one axis or a matrix norm over two. */
#define mc_norm(...) MCI_APPLY_TO("norm", __VA_ARGS__, MC_NO_OPTION)
/* The first is over any axes, and the second over the last two. */
#define mc_vector_norm(...) MCI_APPLY_TO("vector_norm", __VA_ARGS__, MC_NO_OPTION)
#define mc_matrix_norm(...) MCI_APPLY_TO("matrix_norm", __VA_ARGS__, MC_NO_OPTION)

/* The sum of mc_diagonal's last axis, with the same options. */
#define mc_trace(...) MCI_APPLY_TO("trace", __VA_ARGS__, MC_NO_OPTION)

/* mc_cov(m, options...): each row of the last two axes is a variable, or with MC_ROWVAR(false) each
 * column. MC_DDOF is 1 by default. */
#define mc_cov(...) MCI_APPLY_TO("cov", __VA_ARGS__, MC_NO_OPTION)
#define mc_corrcoef(...) MCI_APPLY_TO("corrcoef", __VA_ARGS__, MC_NO_OPTION)

typedef struct mc_histogram_result {
  mc_expr hist, bin_edges;
  mc_expr reserved[2];
} mc_histogram_result;

/* mc_histogram(e, options...), of all elements, or of those along MC_AXIS(k) with the same bins for
 * all. MC_BINS takes a C integer, by default 10, or the edges. Also MC_RANGE, MC_WEIGHTS and
 * MC_DENSITY. */
#define mc_histogram(...) mci_histogram_result(MCI_APPLY_TO("histogram", __VA_ARGS__, MC_NO_OPTION))
static inline mc_histogram_result mci_histogram_result(mc_expr all) {
  const mc_histogram_result result = {mc_result(all, 0), mc_result(all, 1), {{0}, {0}}};
  return result;
}

/* mc_bincount(exec, e, options...): an owned tensor of how often each integer occurs along the last
 * axis. It takes MC_WEIGHTS and MC_MINLENGTH, and waits for the largest integer. */
MCI_API mc_tensor mc_bincount(mc_exec exec, mc_expr e, const mc_opt *options, size_t option_count);
#define mc_bincount(...) MCI_BINCOUNT(__VA_ARGS__, MC_NO_OPTION)
#define MCI_BINCOUNT(exec, e, ...) \
  MCI_OWNED((mc_bincount)(MCI_EXEC(exec), MCI_LIFT(e), MCI_OPTIONS(__VA_ARGS__)))

#endif

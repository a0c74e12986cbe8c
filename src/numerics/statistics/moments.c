/* Variances, covariances, and the sums that leave something out. */
#include "numerics/statistics/moments.h"

#include "expr/views.h"
#include "formula/compose.h"
#include "numerics/contraction.h"

static mci_node *centred(mci_node *x, uint32_t axes) {
  return mci_binary(MCI_OP_SUB, x, mci_mean(x, axes));
}

/* With none left NumPy divides by zero, and not by a negative count. */
static double degrees_of_freedom(int64_t count, int64_t ddof) {
  return count > ddof ? (double)count - (double)ddof : 0;
}

mci_node *mci_variance(mci_node *x, uint32_t axes, int64_t ddof) {
  if (!x) return NULL;
  mci_node *squares = mci_sum_of_squares(centred(x, axes), axes);
  const double freedom = degrees_of_freedom(mci_reduced_count(x, axes), ddof);
  return MCI_FORMULA(squares / freedom, squares, freedom);
}

enum { VARIANCE, DEVIATION, COUNT_NONZERO, NANSUM, NANMEAN };

static mci_node *reduce_as(const mci_arguments *call, uint32_t axes) {
  mci_node *source = call->operands[0], *x = mci_in_working_precision(source);
  const mc_dtype dtype = mci_statistic_dtype(source);
  const int variant = call->builder->variant;
  if (variant == COUNT_NONZERO) return mci_sum(mci_cast(source, MC_BOOL), axes);
  if (variant == NANSUM) {
    return mci_sum(mci_is_inexact(source->dtype)
                   ? MCI_FORMULA(isnan(source) ? 0 : source, source) : source, axes);
  }
  if (variant == NANMEAN) {
    mci_node *total = mci_sum(MCI_FORMULA(isnan(x) ? 0 : x, x), axes);
    mci_node *count = mci_cast(mci_sum(MCI_FORMULA(!isnan(x), x), axes),
                                       mci_real_dtype(mci_working_dtype(dtype)));
    return mci_cast(mci_binary(MCI_OP_DIV, total, count), dtype);
  }
  mci_node *variance = mci_variance(x, axes, mci_integer_option(&call->options, MC_OPT_DDOF, 0));
  return mci_cast(variant == DEVIATION ? mci_unary(MCI_OP_SQRT, variance) : variance,
                  mci_real_dtype(dtype));
}

static mci_node *build_moment(const mci_arguments *call) {
  uint32_t axes;
  if (mci_axes_to_reduce(call, &axes) != MC_OK) return NULL;
  return mci_finish_reduction(call, reduce_as(call, axes), axes);
}

static mci_node *covariance(mci_node *m, const mci_options *options) {
  if (m && m->rank == 0) return mci_fail_null(MC_ERROR_SHAPE, "a scalar has no observations");
  if (m && m->rank > 1 && !mci_integer_option(options, MC_OPT_ROWVAR, true))
    m = MCI_FORMULA(matrix_transpose(m), m);
  if (!m) return NULL;
  const uint32_t last = 1U << (m->rank - 1);
  const int64_t ddof = mci_integer_option(options, MC_OPT_DDOF, 1);
  if (m->rank == 1) return mci_remove_axes(mci_variance(m, last, ddof), last);
  const double freedom = degrees_of_freedom(m->shape[m->rank - 1], ddof);
  mci_node *x = centred(m, last);
  mci_node *products = mci_matrix_product(x, MCI_FORMULA(matrix_transpose(conj(x)), x));
  return MCI_FORMULA(products / freedom, products, freedom);
}

static mci_node *build_cov(const mci_arguments *call) {
  mci_node *m = call->operands[0];
  return mci_cast(covariance(mci_in_working_precision(m), &call->options), mci_statistic_dtype(m));
}

static mci_node *build_corrcoef(const mci_arguments *call) {
  mci_node *m = call->operands[0], *c = covariance(mci_in_working_precision(m), &call->options);
  if (!c) return NULL;
  if (c->rank) {
    mci_node *s = MCI_FORMULA(sqrt(real(diagonal(c, MC_AXES(-2, -1)))), c);
    mci_node *rows = mci_insert_axis(s, c->rank - 1), *columns = mci_insert_axis(s, c->rank - 2);
    c = MCI_FORMULA(c / rows / columns, c, rows, columns);
  } else {
    c = MCI_FORMULA(c / c, c);
  }
  /* Rounding can leave a coefficient just outside. */
  c = c && mci_is_complex(c->dtype)
      ? MCI_FORMULA(complex(clip(real(c), -1, 1), clip(imag(c), -1, 1)), c)
                            : MCI_FORMULA(clip(c, -1, 1), c);
  return mci_cast(c, mci_statistic_dtype(m));
}

#define MOMENT(variant, more) \
  build_moment, variant, 1, { .options = MCI_ANY_AXES | (more) }

const mci_builder mci_moment_builders[] = {
    {.name = "mc_var", MOMENT(VARIANCE, MCI_TAKES(DDOF))},
    {.name = "mc_std", MOMENT(DEVIATION, MCI_TAKES(DDOF))},
    {.name = "mc_count_nonzero", MOMENT(COUNT_NONZERO, 0)},
    {.name = "mc_nansum", MOMENT(NANSUM, 0)},
    {.name = "mc_nanmean", MOMENT(NANMEAN, 0)},
    {.name = "mc_cov", build_cov, 0, 1, {.options = MCI_TAKES(ROWVAR) | MCI_TAKES(DDOF)}},
    {.name = "mc_corrcoef", build_corrcoef, 0, 1, {.options = MCI_TAKES(ROWVAR)}},
    {0}};

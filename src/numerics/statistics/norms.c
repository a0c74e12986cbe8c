/* Vector and matrix norms, and the trace. */
#include <math.h>

#include "expr/views.h"
#include "formula/compose.h"
#include "numerics/statistics/moments.h"

mci_node *mci_sum_of_squares(mci_node *x, uint32_t axes) {
  if (!x) return NULL;
  return mci_sum(mci_is_complex(x->dtype)
                 ? MCI_FORMULA(real(x)*real(x) + imag(x)*imag(x), x) : MCI_FORMULA(x * x, x), axes);
}

/* Of magnitudes, so the greatest of none is 0. */
static mci_node *extreme(mci_node *sizes, uint32_t axes, bool greatest) {
  if (!sizes) return NULL;
  if (greatest && sizes->count == 0) return mci_sum(sizes, axes);
  return mci_extreme(greatest ? MCI_MAX : MCI_MIN, sizes, axes);
}

mci_node *mci_vector_norm(mci_node *x, uint32_t axes, double order) {
  if (!x) return NULL;
  if (isnan(order)) return mci_fail_null(MC_ERROR_VALUE, "MC_ORD is NaN");
  if (order == 2) return mci_unary(MCI_OP_SQRT, mci_sum_of_squares(x, axes));
  if (order == 0) return mci_cast(mci_sum(mci_cast(x, MC_BOOL), axes), mci_real_dtype(x->dtype));
  mci_node *sizes = mci_unary(MCI_OP_ABS, x);
  if (isinf(order)) return extreme(sizes, axes, order > 0);
  if (order == 1) return mci_sum(sizes, axes);
  mci_node *total = mci_sum(MCI_FORMULA(pow(sizes, order), sizes, order), axes);
  return MCI_FORMULA(pow(total, 1 / order), total, order);
}

/* They lie along `rows`, and `columns` has size 1. */
static mci_node *singular_values(mci_node *x, int rows, int columns) {
  mc_shape order = {.rank = x->rank};
  for (int axis = 0, next = 0; axis < x->rank; axis++)
    order.dim[axis == rows ? x->rank - 2 : axis == columns ? x->rank - 1 : next++] = axis;
  mci_node *matrices = MCI_CALL("permute", (x), order);
  mci_node *values = MCI_FORMULA(svdvals(matrices), matrices);
  mc_shape back = order;
  for (int axis = 0; axis < x->rank; axis++) back.dim[order.dim[axis]] = axis;
  return MCI_CALL("permute", (mci_insert_axis(values, x->rank - 1)), back);
}

static mci_node *matrix_norm(mci_node *x, int rows, int columns, const mci_options *options) {
  const uint32_t down = 1U << rows, across = 1U << columns;
  const mc_opt *given = mci_option_given(options, MC_OPT_ORD);
  mc_choice named;
  if (!x ||
      MCI_CHOOSE(options, MATRIX_ORD, &named, MC_CHOICE_FROBENIUS, MC_CHOICE_NUCLEAR) != MC_OK)
    return NULL;
  if (given && mci_option_given(options, MC_OPT_MATRIX_ORD))
    return mci_fail_null(MC_ERROR_OPTION, "MC_ORD and a named norm are both given");
  if (!given) {
    return named == MC_CHOICE_NUCLEAR ? mci_sum(singular_values(x, rows, columns), down)
                                      : mci_vector_norm(x, down | across, 2);
  }
  const double order = given->real[0];
  if (fabs(order) == 2) return extreme(singular_values(x, rows, columns), down, order > 0);
  if (fabs(order) == 1) return extreme(mci_vector_norm(x, down, 1), across, order > 0);
  if (isinf(order)) return extreme(mci_vector_norm(x, across, 1), down, order > 0);
  return mci_fail_null(MC_ERROR_VALUE,
                       "a matrix norm's MC_ORD is 1, 2, INFINITY or minus one of those, not %g",
                       order);
}

enum { ANY_NORM, VECTOR_NORM, MATRIX_NORM };

static mci_node *norm_over(const mci_arguments *call, mci_node *x, uint32_t axes) {
  const mci_options *options = &call->options;
  const bool named = mci_option_given(options, MC_OPT_MATRIX_ORD);
  const int count = __builtin_popcount(axes);
  if (call->builder->variant == VECTOR_NORM ||
      (!named && (count == 1 || !mci_option_given(options, MC_OPT_ORD)))) {
    return mci_vector_norm(x, axes, mci_real_option(options, MC_OPT_ORD, 2));
  }
  if (count != 2) {
    return mci_fail_null(MC_ERROR_AXIS, "%s, not %d. mc_vector_norm takes any number",
                         named ? "a matrix norm needs two axes" : "MC_ORD needs one axis or two",
                         count);
  }
  /* The axis that is named first is that of the rows. */
  const int low = __builtin_ctz(axes), high = 31 - __builtin_clz(axes),
            rank = call->operands[0]->rank;
  const bool swapped = options->axes.rank && (options->axes.dim[0] + rank) % rank == high;
  return matrix_norm(x, swapped ? high : low, swapped ? low : high, options);
}

static mci_node *build_norm(const mci_arguments *call) {
  mci_node *source = call->operands[0], *x = mci_in_working_precision(source), *norm;
  uint32_t axes;
  if (call->builder->variant != MATRIX_NORM) {
    if (mci_axes_to_reduce(call, &axes) != MC_OK) return NULL;
    norm = norm_over(call, x, axes);
  } else if (source->rank < 2) {
    return mci_fail_null(MC_ERROR_SHAPE, "%s is not a matrix or a stack of them", MCI_SHOW(source));
  } else {
    axes = 3U << (source->rank - 2);
    norm = matrix_norm(x, source->rank - 2, source->rank - 1, &call->options);
  }
  return mci_finish_reduction(call, mci_cast(norm, mci_real_dtype(mci_statistic_dtype(source))),
                              axes);
}

static mci_node *build_trace(const mci_arguments *call) {
  const mci_options *options = &call->options;
  mci_node *diagonal = MCI_CALL("diagonal", (call->operands[0]),
                                MC_OFFSET(mci_integer_option(options, MC_OPT_OFFSET, 0)),
                                options->axes.rank ? options->axes : MC_AXES(0, 1));
  return MCI_FORMULA(sum(diagonal, -1), diagonal);
}

#define NORM(variant, options) \
  build_norm, variant, 1, { NULL, MCI_TAKES(ORD) | (options), "MC_AXIS(k) or MC_ORD(p)" }

const mci_builder mci_norm_builders[] = {
    {.name = "mc_norm", NORM(ANY_NORM, MCI_NAMED_AXES | MCI_TAKES(MATRIX_ORD))},
    {.name = "mc_vector_norm", NORM(VECTOR_NORM, MCI_NAMED_AXES)},
    {.name = "mc_matrix_norm", NORM(MATRIX_NORM, MCI_TAKES(KEEPDIMS) | MCI_TAKES(MATRIX_ORD))},
    {.name = "mc_trace",
     build_trace,
     0,
     1,
     {NULL, MCI_TAKES(OFFSET) | MCI_TAKES(LIST), "MC_OFFSET(n)"}},
    {0}};

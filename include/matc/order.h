/* Sorting, scans and searches. */
#ifndef MATC_ORDER_H
#define MATC_ORDER_H

#include "indexing.h"
#include "keywords.h"

/* mc_sort(e, axis, options...), along the last axis by default. It is stable, and puts NaNs last,
 * with MC_DESCENDING too. mc_argsort gives the i64 positions that the elements came from. */
#define mc_sort(...) MCI_APPLY_TO("sort", __VA_ARGS__, MC_NO_OPTION)
#define mc_argsort(...) MCI_APPLY_TO("argsort", __VA_ARGS__, MC_NO_OPTION)

/* mc_median(e, axes..., options...) and mc_quantile(e, q, axes..., options...) reduce as mc_sum
 * does. q is from 0 to 1, or to 100 in mc_percentile, and its axes come first in the result.
 * Between two elements the method is MC_LINEAR, or MC_LOWER, MC_HIGHER, MC_NEAREST or MC_MIDPOINT.
 */
#define mc_median(...) MCI_APPLY_TO("median", __VA_ARGS__, MC_NO_OPTION)
#define mc_quantile(...) MCI_INDEX("quantile", __VA_ARGS__, MC_NO_OPTION)
#define mc_percentile(...) MCI_INDEX("percentile", __VA_ARGS__, MC_NO_OPTION)

/* mc_cumsum(e, axis): running totals along an axis, which is a bare integer or MC_AXIS(k). With
 * none, e is flattened. Sums and products of integers have 64 bits. An extreme keeps a NaN. */
#define mc_cumsum(...) MCI_APPLY_TO("cumsum", __VA_ARGS__, MC_NO_OPTION)
#define mc_cumprod(...) MCI_APPLY_TO("cumprod", __VA_ARGS__, MC_NO_OPTION)
#define mc_cummax(...) MCI_APPLY_TO("cummax", __VA_ARGS__, MC_NO_OPTION)
#define mc_cummin(...) MCI_APPLY_TO("cummin", __VA_ARGS__, MC_NO_OPTION)

/* mc_diff(e, options...): each element less the one before it, along MC_AXIS(k) or else the last
 * axis, and MC_N(n) times over. */
#define mc_diff(...) MCI_APPLY_TO("diff", __VA_ARGS__, MC_NO_OPTION)

/* mc_searchsorted(sorted, values, options...): how many of the sorted elements come before each
 * value. MC_SIDE_RIGHT counts the equal ones too. If `sorted` has several rows, all but the last
 * axes of the two broadcast. */
#define mc_searchsorted(...) MCI_INDEX("searchsorted", __VA_ARGS__, MC_NO_OPTION)

/* The size of the results below depends on the data. So these run at once, wait for the executor,
 * and give owned tensors. Positions and counts are i64. */

/* The positions of the elements that are not zero: in the flattened operand, or as a matrix with a
 * row of indices for each axis. */
MCI_API mc_tensor mc_flatnonzero(mc_exec exec, mc_expr e);
#define mc_flatnonzero(exec, e) MCI_OWNED((mc_flatnonzero)(MCI_EXEC(exec), MCI_LIFT(e)))
MCI_API mc_tensor mc_nonzero(mc_exec exec, mc_expr e);
#define mc_nonzero(exec, e) MCI_OWNED((mc_nonzero)(MCI_EXEC(exec), MCI_LIFT(e)))

/* The distinct values, in order. All NaNs count as one. */
MCI_API mc_tensor mc_unique(mc_exec exec, mc_expr e);
#define mc_unique(exec, e) MCI_OWNED((mc_unique)(MCI_EXEC(exec), MCI_LIFT(e)))

/* The same, with how often each occurs, or with each element's position among them. As in NumPy,
 * these two take each NaN as distinct. Free both fields. */
typedef struct mc_unique_counts_result {
  mc_tensor values, counts;
  mc_tensor reserved[2];
} mc_unique_counts_result;
MCI_API mc_unique_counts_result mc_unique_counts(mc_exec exec, mc_expr e);
MCI_DEFINE_LEAVE(counts, mc_unique_counts_result)
#define mc_unique_counts(exec, e) \
  MCI_CONSUME(counts, (mc_unique_counts)(MCI_EXEC(exec), MCI_LIFT(e)))

typedef struct mc_unique_inverse_result {
  mc_tensor values, inverse_indices;
  mc_tensor reserved[2];
} mc_unique_inverse_result;
MCI_API mc_unique_inverse_result mc_unique_inverse(mc_exec exec, mc_expr e);
MCI_DEFINE_LEAVE(inverse, mc_unique_inverse_result)
#define mc_unique_inverse(exec, e) \
  MCI_CONSUME(inverse, (mc_unique_inverse)(MCI_EXEC(exec), MCI_LIFT(e)))

/* mc_find_peaks(exec, signal, options...): the positions of a vector's local maxima, each at the
 * middle of its plateau. MC_HEIGHT, MC_THRESHOLD, MC_DISTANCE, MC_PROMINENCE and MC_WIDTH give the
 * least that a peak must have. */
MCI_API mc_tensor mc_find_peaks(mc_exec exec, mc_expr signal, const mc_opt *options,
                                size_t option_count);
#define mc_find_peaks(...) MCI_FIND_PEAKS(__VA_ARGS__, MC_NO_OPTION)
#define MCI_FIND_PEAKS(exec, signal, ...) \
  MCI_OWNED((mc_find_peaks)(MCI_EXEC(exec), MCI_LIFT(signal), MCI_OPTIONS(__VA_ARGS__)))

#endif

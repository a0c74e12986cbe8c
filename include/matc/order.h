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

#endif

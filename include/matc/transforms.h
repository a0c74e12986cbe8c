/* Transforms: each element of the result depends on many of the operand's. */
#ifndef MATC_TRANSFORMS_H
#define MATC_TRANSFORMS_H

#include "options.h"

/* Reductions, as mc_sum(e, axes..., options...). They reduce all axes unless given some, as bare
 * integers, MC_AXIS(k) or a list. MC_KEEPDIMS leaves the reduced axes with size 1. */
#define mc_sum(...) MCI_APPLY_TO("sum", __VA_ARGS__, MC_NO_OPTION)
#define mc_prod(...) MCI_APPLY_TO("prod", __VA_ARGS__, MC_NO_OPTION)
#define mc_mean(...) MCI_APPLY_TO("mean", __VA_ARGS__, MC_NO_OPTION)
#define mc_any(...) MCI_APPLY_TO("any", __VA_ARGS__, MC_NO_OPTION)
#define mc_all(...) MCI_APPLY_TO("all", __VA_ARGS__, MC_NO_OPTION)
/* The first extreme's row-major position among the reduced axes. NaN is the extreme. */
#define mc_argmin(...) MCI_APPLY_TO("argmin", __VA_ARGS__, MC_NO_OPTION)
#define mc_argmax(...) MCI_APPLY_TO("argmax", __VA_ARGS__, MC_NO_OPTION)
/* These take no bare integer, which would read as a second operand. */
#define mc_min(...) MCI_APPLY_TO("min", __VA_ARGS__, MC_NO_OPTION)
#define mc_max(...) MCI_APPLY_TO("max", __VA_ARGS__, MC_NO_OPTION)

#endif

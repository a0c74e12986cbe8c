/* Gathering and scattering by index. Indices have any integer dtype, and a negative one counts from
 * the end. One that is out of range touches no memory, and the run reports it. */
#ifndef MATC_INDEXING_H
#define MATC_INDEXING_H

#include "options.h"

/* mc_take(e, indices, axis): the indices' axes replace that axis of e. The axis is a bare integer
 * or MC_AXIS(k); with none, e is flattened. An index out of range gives NaN, or 0. */
#define mc_take(...) MCI_INDEX("take", __VA_ARGS__, MC_NO_OPTION)

/* mc_take_along_axis(e, indices, axis): the indices have e's rank, and their other axes broadcast
 * with e's, as those of mc_argmax(e, axis, MC_KEEPDIMS) do. The default is the last axis. */
#define mc_take_along_axis(...) MCI_INDEX("take_along_axis", __VA_ARGS__, MC_NO_OPTION)

/* mc_scatter(destination, indices, values, options...): a statement that writes where mc_take would
 * read, along MC_AXIS(k) or else flattened. The values broadcast to the shape of that take, and so
 * does MC_MASK(m), which says which of them to write. Of those with the same index the last wins,
 * unless MC_ADD, MC_MIN or MC_MAX combines them all with the element that is there. */
#define mc_scatter(...) MCI_SCATTER("scatter", __VA_ARGS__, MC_NO_OPTION)

/* mc_put_along_axis(destination, indices, values, axis, options...): the same for
 * mc_take_along_axis. */
#define mc_put_along_axis(...) MCI_SCATTER("put_along_axis", __VA_ARGS__, MC_NO_OPTION)

/* The integer of MC_OPT_COMBINE. */
enum { MC_COMBINE_ADD = 1, MC_COMBINE_MIN = 2, MC_COMBINE_MAX = 3 };
#define MC_ADD MCI_INTEGER(MC_OPT_COMBINE, MC_COMBINE_ADD)
#define MC_MIN MCI_INTEGER(MC_OPT_COMBINE, MC_COMBINE_MIN)
#define MC_MAX MCI_INTEGER(MC_OPT_COMBINE, MC_COMBINE_MAX)

#define MC_MASK(mask) mci_one_operand(MC_OPT_MASK, MCI_LIFT(mask))

#define MCI_SCATTER(name, destination, indices, values, ...) \
  MCI_BUILD(name, MCI_OPERANDS(destination, indices, values), MCI_OPTIONS(__VA_ARGS__))
#define MCI_INDEX(name, e, indices, ...) \
  MCI_BUILD(name, MCI_OPERANDS(e, indices), MCI_OPTIONS(__VA_ARGS__))

#endif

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

#define MCI_INDEX(name, e, indices, ...) \
  MCI_BUILD(name, MCI_OPERANDS(e, indices), MCI_OPTIONS(__VA_ARGS__))

#endif

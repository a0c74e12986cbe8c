/* Windows on a surface, cache hints and prefetching. */
#ifndef MATC_TILES_H
#define MATC_TILES_H

#include "options.h"

/* mc_block(surface, MC_AT(y, x), MC_SHAPE(h, w), options...): a window on the last two axes. The
 * position is a plain signed offset, and another one compiles nothing. Reads outside the surface
 * give zero, and writes there are dropped. It takes the three options below, and cache hints. */
#define mc_block(...) MCI_APPLY_TO("block", __VA_ARGS__, MC_NO_OPTION)

/* mc_block_at(surface, y, x, shape, options...): the same, where y and x are integer operands. They
 * broadcast, and their axes come before the block's. Several positions cannot be assigned to. */
#define mc_block_at(...) MCI_BLOCK_AT(__VA_ARGS__, MC_NO_OPTION)
#define MCI_BLOCK_AT(surface, y, x, ...) \
  MCI_BUILD("block_at", MCI_OPERANDS(surface, y, x), MCI_OPTIONS(__VA_ARGS__))

/* n blocks side by side, as [n, h, w]. */
#define MC_COUNT(n) MCI_INTEGER(MC_OPT_COUNT, n)
/* Each block as [w, h]. */
#define MC_TRANSPOSED MCI_FLAG(MC_OPT_TRANSPOSED)
/* Each 2 rows of 16-bit values, or 4 of 8-bit ones, as one row of u32, with the first in the low
 * bits. Rows of zeros fill the last group. It packs after any transposing, and is only for reading.
 */
#define MC_VNNI MCI_FLAG(MC_OPT_VNNI)

/* mc_hint(view, hints...): the same tensor or view, which kernels load and store with those hints.
 * They never change a value. */
#define mc_hint(...) MCI_APPLY_TO("hint", __VA_ARGS__, MC_NO_OPTION)

/* The integer of a hint's option. */
typedef enum mc_cache_policy { MC_POLICY_CACHED = 1, MC_POLICY_STREAMING = 2 } mc_cache_policy;

/* For all levels of cache: the data will be used again soon, or it will not. */
#define MC_CACHED MCI_INTEGER(MC_OPT_CACHE, MC_POLICY_CACHED)
#define MC_STREAMING MCI_INTEGER(MC_OPT_CACHE, MC_POLICY_STREAMING)
/* One of those for one level, as in MC_L1(MC_STREAMING). A level that has none is cached. */
#define MC_L1(hint) mci_at_level(MC_OPT_L1, hint)
#define MC_L2(hint) mci_at_level(MC_OPT_L2, hint)

static inline mc_opt mci_at_level(mc_opt_key level, mc_opt hint) {
  return mci_option(level, hint.key == MC_OPT_CACHE ? hint.integer : 0, 0, 0);
}

/* Brings a tensor to the executor's side, and a view's part of it into cache. On CUDA that is work
 * in the stream. */
MCI_API mc_status mc_prefetch(mc_exec exec, mc_expr view);
#define mc_prefetch(exec, view) MCI_CONSUME(status, (mc_prefetch)(MCI_EXEC(exec), view))

#endif

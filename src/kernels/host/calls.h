/* Calling a snippet for each lane. */
#ifndef MATC_KERNELS_HOST_CALLS_H
#define MATC_KERNELS_HOST_CALLS_H

#include "kernels/host/memory.h"

/* A call that is left in a loop keeps it from being vectorised. */
__attribute__((flatten)) void matc_kernel(const u64 *argument, i64 begin, i64 end);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define AS_ARRAY(type)          \
  union {                       \
    type whole;                 \
    ELEMENT_OF(type) at[LANES]; \
  }

/* Declares `name`, in which the lanes that are not in use repeat the first. */
#define LANES_OF_ARGUMENT(type, name, value, count) \
  AS_ARRAY(type) name = {value};                    \
  if (!IS_FULL(count))                              \
  name.whole =                                      \
      PICK(TEST(type, LANE_NUMBERS(vbool) < SPLAT(vbool, count)), value, SPLAT(type, value[0]))

/* The pragma keeps the loop whole for the vectoriser. */
#define EACH_CALL(type, call)                                                                  \
  ({                                                                                           \
    AS_ARRAY(type) results_;                                                                   \
    _Pragma("GCC unroll 1") for (int lane = 0; lane < LANES; lane++) results_.at[lane] = call; \
    results_.whole;                                                                            \
  })
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

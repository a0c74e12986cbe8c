/* Stretches of an index that is divided, as a reshape's is. */
#ifndef MATC_KERNELS_HOST_QUOTIENTS_H
#define MATC_KERNELS_HOST_QUOTIENTS_H

#include "kernels/host/indices.h"

/* How many of value, value + step, ..., up to `most`, have one quotient by a positive divisor. */
HELPER i64 steps_in_quotient(i64 value, i64 step, i64 divisor, i64 most) {
  if (value < 0) return 1;
  const u64 rest = (u64)(value % divisor);
  return steps_on_one_side(rest, step, (u64)divisor, 1, 0, most);
}

#endif

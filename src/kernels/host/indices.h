/* Accesses at computed indices: finding out, at run time, where they can be whole vectors. */
#ifndef MATC_KERNELS_HOST_INDICES_H
#define MATC_KERNELS_HOST_INDICES_H

#include "kernels/host/math/rare.h"
#include "kernels/host/memory.h"

#define ALL_LANES(truth) (!any_lane_64(~CONVERT(vi64, truth)))

/* Whether each lane is `step` more than the one before. Unrelated indices fail at the first test.
 */
HELPER int goes_by(vi64 indices, i64 step) {
  return indices[LANES - 1] - indices[0] == step * (LANES - 1) &&
         ALL_LANES(indices - LANE_NUMBERS(vi64) * step == indices[0]);
}

/* Added to both sides, this makes a signed comparison an unsigned one. */
#define SIGNED_ORDER (1ULL << 63)

/* How many of value, value + step, ..., up to `most`, come before one that wraps round or is on the
 * other side of a bound. `below` is the value's side, and with `inclusive` the bound's too. */
HELPER i64 steps_on_one_side(u64 value, i64 step, u64 bound, int below, int inclusive, i64 most) {
  if (step == 0) return most;
  const u64 room = step > 0 ? (below ? bound - !inclusive : ~0ULL) - value
                            : value - (below ? 0 : bound + inclusive);
  const u64 size = step > 0 ? (u64)step : -(u64)step, further = size == 1 ? room : room / size;
  return further < (u64)most ? (i64)further + 1 : most;
}

#endif

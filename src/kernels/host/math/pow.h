/* The commonest exponents need no logarithm. The choice is made in each lane, so that a value does
 * not depend on its neighbours or on whether the exponent is a scalar. */
#ifndef MATC_KERNELS_HOST_MATH_POW_H
#define MATC_KERNELS_HOST_MATH_POW_H

#include "kernels/host/math/library.h"
#include "kernels/host/math/rare.h"

#define IS_SMALL_POWER(b) (((b) == 2) | ((b) == 3) | ((b) == 4))
#define SMALL_POWER(type, a, b) \
  ((a) * (a)*PICK((b) == 4, (a) * (a), PICK((b) == 3, a, SPLAT(type, 1))))

HELPER vf32 pow_f32(vf32 a, vf32 b) {
  const vi32 small = IS_SMALL_POWER(b);
  const vf32 general = any_lane_32(~small) ? LIBRARY_BINARY(vf32, powf, a, b) : a;
  return any_lane_32(small) ? PICK(small, SMALL_POWER(vf32, a, b), general) : general;
}

HELPER vf64 pow_f64(vf64 a, vf64 b) {
  const vi64 small = BITS(vi64, IS_SMALL_POWER(b));
  const vf64 general = any_lane_64(~small) ? LIBRARY_BINARY(vf64, pow, a, b) : a;
  return any_lane_64(small) ? PICK(small, SMALL_POWER(vf64, a, b), general) : general;
}

#endif

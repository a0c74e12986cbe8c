/* Tests whether any lane of a comparison holds, to guard a path for rare inputs. Such a path must
 * leave the other lanes as they are, or a value would depend on its neighbours. */
#ifndef MATC_KERNELS_HOST_MATH_RARE_H
#define MATC_KERNELS_HOST_MATH_RARE_H

#include "kernels/host/math/pieces.h"

#if MC_HAS_AVX && LANES == 8
HELPER int any_lane_32(vi32 test) { return __builtin_ia32_movmskps256(BITS(vf32, test)); }
#elif MC_HAS_SSE2 && LANES == 4
HELPER int any_lane_32(vi32 test) { return __builtin_ia32_movmskps(BITS(vf32, test)); }
#elif MC_HAS_AVX512 && LANES == 16
HELPER int any_lane_32(vi32 test) {
  return __builtin_ia32_cmpd512_mask(test, SPLAT(vi32, 0), 4 /* not equal */, 0xffff);
}
#else
HELPER int any_lane_32(vi32 test) {
  const union {
    vi32 whole;
    u64 pairs[LANES / 2];
  } lanes = {test};
  u64 any = 0;
  for (int i = 0; i < LANES / 2; i++) any |= lanes.pairs[i];
  return any != 0;
}
#endif

#if MC_HAS_AVX && LANES == 4
HELPER int any_lane_64(vi64 test) { return __builtin_ia32_movmskpd256(BITS(vf64, test)); }
#elif MC_HAS_SSE2 && LANES == 2
HELPER int any_lane_64(vi64 test) { return __builtin_ia32_movmskpd(BITS(vf64, test)); }
#else
HELPER int any_lane_64(vi64 test) { return any_lane_32(CONVERT(vi32, test)); }
#endif

#define RARELY_32(test) __builtin_expect(any_lane_32(test) != 0, 0)
#define RARELY_64(test) __builtin_expect(any_lane_64(BITS(vi64, test)) != 0, 0)

#endif

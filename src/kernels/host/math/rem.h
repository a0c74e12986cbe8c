/* fmod. A rounded quotient that is small enough is right or one too large, and either way a fused
 * multiply-add gives the exact rest. */
#ifndef MATC_KERNELS_HOST_MATH_REM_H
#define MATC_KERNELS_HOST_MATH_REM_H

#include "kernels/host/math/fma.h"
#include "kernels/host/math/rare.h"
#include "kernels/host/math/trunc.h"

HELPER vf32 rem_f32(vf32 a, vf32 b) {
  const vf32 size = abs_f32(a), step = abs_f32(b), whole = trunc_f32(size / step);
  const vf32 rest = fma_f32(-whole, step, size);
  const vf32 result = copysign_f32(PICK(rest < 0, rest + step, rest), a);
  const vi32 easy = (whole < 0x1p23F) & (step < INF_f32);
  if (!RARELY_32(~easy)) return result;
  return BY_LANE(vf32, easy[lane] ? result[lane] : __builtin_fmodf(a[lane], b[lane]));
}

HELPER vf64 rem_f64(vf64 a, vf64 b) {
  const vf64 size = abs_f64(a), step = abs_f64(b), whole = trunc_f64(size / step);
  const vf64 rest = fma_f64(-whole, step, size);
  const vf64 result = copysign_f64(PICK(rest < 0, rest + step, rest), a);
  const vi64 easy = BITS(vi64, (whole < 0x1p52) & (step < INF_f64));
  if (!RARELY_64(~easy)) return result;
  return BY_LANE(vf64, easy[lane] ? result[lane] : __builtin_fmod(a[lane], b[lane]));
}

#endif

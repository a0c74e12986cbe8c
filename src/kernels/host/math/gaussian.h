/* What erfc and normcdf share. For x >= 0, each is a tail of a Gaussian,
 *
 *   e^(-rate x^2) / (intercept + x (slope + N(x) / D(x))),
 *
 * whose divisor has the right value at 0 and the right slope at infinity. The fitted ratio is then
 * at most a fifth of the divisor, so its rounding errors count for little. */
#ifndef MATC_KERNELS_HOST_MATH_GAUSSIAN_H
#define MATC_KERNELS_HOST_MATH_GAUSSIAN_H

#include "kernels/host/math/exponential.h"

/* Gaussians and tails are held lifted, times 2^64 in f32 and 2^128 in f64, so that no step but the
 * last can be subnormal. */
#define GAUSSIAN_ROUNDER_F32 (ROUNDER_F32 + 127 + 64)
#define GAUSSIAN_ROUNDER_F64 (ROUNDER_F64 + 1023 + 128)
#define UNLIFT_F32 0x1p-64F
#define UNLIFT_F64 0x1p-128

/* e^(-rate x^2), where rate is a power of two. Rounding x^2 would cost as many ULP as x^2 is
 * large, so n ln 2 is taken from the exact square. */
HELPER vf32 lifted_gaussian_f32(vf32 x, f32 rate) {
  const vf32 rounded = MULADD_F32(x * (-rate * LOG2_E_F32), x, GAUSSIAN_ROUNDER_F32);
  const vf32 n = rounded - GAUSSIAN_ROUNDER_F32, scale = power_of_two_f32(rounded);
#if MC_HAS_FMA
  const vf32 r = MULADD_F32(n, -LN_2_LOW_F32, MULADD_F32(x * -rate, x, n * -LN_2_HIGH_F32));
#else
  const vf32 high = BITS(vf32, BITS(vu32, x) & ~0U << 12);
  const vf32 r = (high * -rate * high - n * LN_2_HIGH_F32) -
                 ((x - high) * rate * (x + high) + n * LN_2_LOW_F32);
#endif
  return MULADD_F32(expm1_near_zero_f32(r), scale, scale);
}

HELPER vf64 lifted_gaussian_f64(vf64 x, f64 rate) {
  const vf64 rounded = MULADD_F64(x * (-rate * LOG2_E_F64), x, GAUSSIAN_ROUNDER_F64);
  const vf64 n = rounded - GAUSSIAN_ROUNDER_F64, scale = power_of_two_f64(rounded);
#if MC_HAS_FMA
  const vf64 r = MULADD_F64(n, -LN_2_LOW_F64, MULADD_F64(x * -rate, x, n * -LN_2_HIGH_F64));
#else
  const vf64 high = BITS(vf64, BITS(vu64, x) & ~0ULL << 27);
  const vf64 r = (high * -rate * high - n * LN_2_HIGH_F64) -
                 ((x - high) * rate * (x + high) + n * LN_2_LOW_F64);
#endif
  return MULADD_F64(expm1_near_zero_f64(r), scale, scale);
}

/* The tail where `side` is positive, and total - tail where its sign bit is set. */
HELPER vf32 reflect_tail_f32(vf32 lifted, vf32 side, f32 total) {
  const vu32 unlift = BITS(vu32, SPLAT(vf32, UNLIFT_F32)) | (BITS(vu32, side) & 1U << 31);
  const vi32 base = BITS(vi32, SPLAT(vf32, total)) & BITS(vi32, side) >> 31;
  return MULADD_F32(lifted, BITS(vf32, unlift), BITS(vf32, base));
}

HELPER vf64 reflect_tail_f64(vf64 lifted, vf64 side, f64 total) {
  const vu64 unlift = BITS(vu64, SPLAT(vf64, UNLIFT_F64)) | (BITS(vu64, side) & 1ULL << 63);
  const vi64 base = BITS(vi64, SPLAT(vf64, total)) & (BITS(vf64, unlift) < 0);
  return MULADD_F64(lifted, BITS(vf64, unlift), BITS(vf64, base));
}

#endif

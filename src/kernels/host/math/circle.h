/* What sin and cos share: x = n pi/2 + r, with n the integer nearest to x / (pi/2). */
#ifndef MATC_KERNELS_HOST_MATH_CIRCLE_H
#define MATC_KERNELS_HOST_MATH_CIRCLE_H

#include "kernels/host/math/abs.h"
#include "kernels/host/math/constants.h"
#include "kernels/host/math/polynomial.h"
#include "kernels/host/math/rare.h"

/* Beyond these, pi/2 would need more digits than it has here, and libm takes over. */
#define LARGEST_ANGLE_F32 0x1p20F
#define LARGEST_ANGLE_F64 0x1p23

/* glibc's f64 functions are up to 8 ULP off at the few huge angles that are closest to a zero. */
#define OF_HUGE_ANGLE_F64(name, angle)                                           \
  ({                                                                             \
    const f64 value_ = __builtin_##name(angle);                                  \
    __builtin_fabs(value_) < 0x1p-50 ? (f64)__builtin_##name##l(angle) : value_; \
  })

/* Three parts of pi/2 have 30 bits, so that their products with n are exact even without FMA. */
HELPER vf64 angle_rest_f64(vf64 x, vf64 n) {
  const vf64 coarse = MULADD_F64(n, -0x1.10b46118p-30, MULADD_F64(n, -0x1.921fb54p0, x));
  return MULADD_F64(n, -0x1.701b839a25205p-92, MULADD_F64(n, -0x1.313198ap-61, coarse));
}

HELPER vf32 angle_rest_f32(vf32 x, vf32 n) {
#if MC_HAS_FMA
  const vf32 coarse = MULADD_F32(n, 0x1.777a5cp-25F, MULADD_F32(n, -0x1.921fb6p0F, x));
  return MULADD_F32(n, 0x1.ee59dap-50F, coarse);
#else
  return CONVERT(vf32, angle_rest_f64(CONVERT(vf64, x), CONVERT(vf64, n)));
#endif
}

/* sin(x + quarters pi/2), from sin r = r + r^3 S(r^2) and cos r = 1 + r^2 C(r^2).
 *
 * Near the largest angle n can be the second nearest integer, so these fits are for |r| <= 0.89.
 * They are within 2^-26.6 and 2^-32. */
HELPER vf32 turned_sine_f32(vf32 x, int quarters) {
  static const f32 sine_terms[] = {-0.16666642F, 0.008331434F, -0.00019426159F};
  static const f32 cosine_terms[] = {-0.5F, 0.041666567F, -0.0013885214F, 2.4263021e-05F};
  const vf32 rounded = MULADD_F32(x, 0.63661975F, ROUNDER_F32);
  const vf32 r = angle_rest_f32(x, rounded - ROUNDER_F32), square = r * r;
  const vf32 sine = MULADD_F32(POLYNOMIAL_F32(square, sine_terms), square * r, r);
  const vf32 cosine = MULADD_F32(POLYNOMIAL_F32(square, cosine_terms), square, 1);
  const vu32 quadrant = BITS(vu32, rounded) + (u32)quarters;
  const vf32 value = PICK(BITS(vi32, quadrant << 31) < 0, cosine, sine);
  return BITS(vf32, BITS(vu32, value) ^ (quadrant << 30 & 1U << 31));
}

/* The fits are for |r| <= 0.786, within 2^-58 and 2^-64.5. */
HELPER vf64 turned_sine_f64(vf64 x, int quarters) {
  static const f64 sine_terms[] = {-0.16666666666666632,    0.008333333333322339,
                                   -0.00019841269829744794, 2.755731366925678e-06,
                                   -2.5050754447097323e-08, 1.589657638239877e-10};
  static const f64 cosine_terms[] = {-0.5,
                                     0.04166666666666647,
                                     -0.0013888888888861765,
                                     2.4801587283975318e-05,
                                     -2.755731308653385e-07,
                                     2.087557823042805e-09,
                                     -1.1353088550704465e-11};
  const vf64 rounded = MULADD_F64(x, 0.6366197723675814, ROUNDER_F64);
  const vf64 r = angle_rest_f64(x, rounded - ROUNDER_F64), square = r * r;
  const vf64 sine = MULADD_F64(POLYNOMIAL_F64(square, sine_terms), square * r, r);
  const vf64 cosine = MULADD_F64(POLYNOMIAL_F64(square, cosine_terms), square, 1);
  const vu64 quadrant = BITS(vu64, rounded) + (u64)quarters;
  const vf64 value = PICK(-(quadrant & 1), cosine, sine);
  return BITS(vf64, BITS(vu64, value) ^ (quadrant << 62 & 1ULL << 63));
}

#endif

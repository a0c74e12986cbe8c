#ifndef MATC_KERNELS_HOST_MATH_SQRT_H
#define MATC_KERNELS_HOST_MATH_SQRT_H

#include "kernels/host/math/pieces.h"

#if MC_HAS_AVX
HELPER vf32 sqrt_f32(vf32 a) { return BY_PIECE_F32(INSTRUCTION("vsqrtps %1, %0"), a, a, a); }
HELPER vf64 sqrt_f64(vf64 a) { return BY_PIECE_F64(INSTRUCTION("vsqrtpd %1, %0"), a, a, a); }
#elif MC_HAS_SSE2
HELPER vf32 sqrt_f32(vf32 a) { return BY_PIECE_F32(INSTRUCTION("sqrtps %1, %0"), a, a, a); }
HELPER vf64 sqrt_f64(vf64 a) { return BY_PIECE_F64(INSTRUCTION("sqrtpd %1, %0"), a, a, a); }
#elif MC_HAS_NEON
HELPER vf32 sqrt_f32(vf32 a) { return BY_PIECE_F32(INSTRUCTION("fsqrt %0.4s, %1.4s"), a, a, a); }
HELPER vf64 sqrt_f64(vf64 a) { return BY_PIECE_F64(INSTRUCTION("fsqrt %0.2d, %1.2d"), a, a, a); }
#else
HELPER vf32 sqrt_f32(vf32 a) { return BY_LANE(vf32, __builtin_sqrtf(a[lane])); }
HELPER vf64 sqrt_f64(vf64 a) { return BY_LANE(vf64, __builtin_sqrt(a[lane])); }
#endif

#endif

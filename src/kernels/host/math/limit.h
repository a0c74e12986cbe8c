/* Bounds on a value. A NaN passes through them. */
#ifndef MATC_KERNELS_HOST_MATH_LIMIT_H
#define MATC_KERNELS_HOST_MATH_LIMIT_H

#include "kernels/host/math/pieces.h"

#if MC_HAS_AVX
#define AT_LEAST_F32(a, low) BY_PIECE_F32(INSTRUCTION("vmaxps %1, %2, %0"), a, low, a)
#define AT_LEAST_F64(a, low) BY_PIECE_F64(INSTRUCTION("vmaxpd %1, %2, %0"), a, low, a)
#define AT_MOST_F32(a, high) BY_PIECE_F32(INSTRUCTION("vminps %1, %2, %0"), a, high, a)
#define AT_MOST_F64(a, high) BY_PIECE_F64(INSTRUCTION("vminpd %1, %2, %0"), a, high, a)
#else
#define AT_LEAST_F32(a, low) PICK((a) < (low), low, a)
#define AT_LEAST_F64(a, low) PICK((a) < (low), low, a)
#define AT_MOST_F32(a, high) PICK((a) > (high), high, a)
#define AT_MOST_F64(a, high) PICK((a) > (high), high, a)
#endif

HELPER vf32 at_least_f32(vf32 a, f32 low) { return AT_LEAST_F32(a, SPLAT(vf32, low)); }
HELPER vf64 at_least_f64(vf64 a, f64 low) { return AT_LEAST_F64(a, SPLAT(vf64, low)); }
HELPER vf32 at_most_f32(vf32 a, f32 high) { return AT_MOST_F32(a, SPLAT(vf32, high)); }
HELPER vf64 at_most_f64(vf64 a, f64 high) { return AT_MOST_F64(a, SPLAT(vf64, high)); }

#endif

/* Rounding to an integer, in the four directions that CPUs have an instruction for. */
#ifndef MATC_KERNELS_HOST_MATH_ROUNDING_H
#define MATC_KERNELS_HOST_MATH_ROUNDING_H

#include "kernels/host/math/pieces.h"

#define HAS_ROUNDING_INSTRUCTION (MC_HAS_SSE4_1 || MC_HAS_NEON)

#if MC_HAS_NEON
#define TO_NEAREST "n"
#define DOWNWARD "m"
#define UPWARD "p"
#define TOWARD_ZERO "z"
#define ROUNDING_F32(direction) "frint" direction " %0.4s, %1.4s"
#define ROUNDING_F64(direction) "frint" direction " %0.2d, %1.2d"
#else
#define TO_NEAREST "8"
#define DOWNWARD "9"
#define UPWARD "10"
#define TOWARD_ZERO "11"

#if PIECE_BYTES_F32 == 64
#define ROUNDING_F32(direction) "vrndscaleps $" direction ", %1, %0"
#elif MC_HAS_AVX
#define ROUNDING_F32(direction) "vroundps $" direction ", %1, %0"
#else
#define ROUNDING_F32(direction) "roundps $" direction ", %1, %0"
#endif

#if PIECE_BYTES_F64 == 64
#define ROUNDING_F64(direction) "vrndscalepd $" direction ", %1, %0"
#elif MC_HAS_AVX
#define ROUNDING_F64(direction) "vroundpd $" direction ", %1, %0"
#else
#define ROUNDING_F64(direction) "roundpd $" direction ", %1, %0"
#endif
#endif

#define ROUND_F32(a, direction) BY_PIECE_F32(INSTRUCTION(ROUNDING_F32(direction)), a, a, a)
#define ROUND_F64(a, direction) BY_PIECE_F64(INSTRUCTION(ROUNDING_F64(direction)), a, a, a)

#endif

#ifndef MATC_KERNELS_HOST_MATH_FMA_H
#define MATC_KERNELS_HOST_MATH_FMA_H

#include "kernels/host/math/pieces.h"

/* Builtins come before assembly here, since they let the compiler pick the operand to overwrite. */
#if defined(__has_builtin)
#if __has_builtin(__builtin_elementwise_fma)
#define FUSE_PIECES __builtin_elementwise_fma(a_, b_, c_)
#endif
#endif

#if !MC_HAS_FMA
HELPER vf32 fma_f32(vf32 a, vf32 b, vf32 c) {
  return BY_LANE(vf32, __builtin_fmaf(a[lane], b[lane], c[lane]));
}
HELPER vf64 fma_f64(vf64 a, vf64 b, vf64 c) {
  return BY_LANE(vf64, __builtin_fma(a[lane], b[lane], c[lane]));
}
#else

#if defined(FUSE_PIECES)
#define FUSE_PIECES_F32 FUSE_PIECES
#define FUSE_PIECES_F64 FUSE_PIECES
#elif MC_HAS_NEON
#define ACCUMULATE_PIECES(text)                    \
  ({                                               \
    __typeof__(a_ + a_) sum_ = c_;                 \
    __asm__(text : "+w"(sum_) : "w"(a_), "w"(b_)); \
    sum_;                                          \
  })
#define FUSE_PIECES_F32 ACCUMULATE_PIECES("fmla %0.4s, %1.4s, %2.4s")
#define FUSE_PIECES_F64 ACCUMULATE_PIECES("fmla %0.2d, %1.2d, %2.2d")
#else

/* The 64-byte forms also take a mask, and 4 for the current rounding mode. */
#if PIECE_BYTES_F32 == 64
#define FUSE_PIECES_F32 __builtin_ia32_vfmaddps512_mask(a_, b_, c_, 0xffff, 4)
#elif PIECE_BYTES_F32 == 32
#define FUSE_PIECES_F32 __builtin_ia32_vfmaddps256(a_, b_, c_)
#else
#define FUSE_PIECES_F32 __builtin_ia32_vfmaddps(a_, b_, c_)
#endif

#if PIECE_BYTES_F64 == 64
#define FUSE_PIECES_F64 __builtin_ia32_vfmaddpd512_mask(a_, b_, c_, 0xff, 4)
#elif PIECE_BYTES_F64 == 32
#define FUSE_PIECES_F64 __builtin_ia32_vfmaddpd256(a_, b_, c_)
#else
#define FUSE_PIECES_F64 __builtin_ia32_vfmaddpd(a_, b_, c_)
#endif

#endif

HELPER vf32 fma_f32(vf32 a, vf32 b, vf32 c) { return BY_PIECE_F32(FUSE_PIECES_F32, a, b, c); }
HELPER vf64 fma_f64(vf64 a, vf64 b, vf64 c) { return BY_PIECE_F64(FUSE_PIECES_F64, a, b, c); }
#endif

#endif

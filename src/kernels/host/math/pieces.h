/* Applies an instruction to a vector of any width. A piece is what one instruction takes: the
 * whole vector if it fits a register, padded to 16 bytes, or else one register of it. */
#ifndef MATC_KERNELS_HOST_MATH_PIECES_H
#define MATC_KERNELS_HOST_MATH_PIECES_H

#include "kernels/host/vector.h"

#define PIECE_BYTES(bytes) \
  ((bytes) < 16 ? 16 : (bytes) < WIDEST_REGISTER ? (bytes) : WIDEST_REGISTER)
#define PIECE_BYTES_F32 PIECE_BYTES(LANES * 4)
#define PIECE_BYTES_F64 PIECE_BYTES(LANES * 8)
typedef f32 piece_f32 __attribute__((vector_size(PIECE_BYTES_F32)));
typedef f64 piece_f64 __attribute__((vector_size(PIECE_BYTES_F64)));

/* These three give `code`, an expression of the pieces a_, b_ and c_, for vectors a, b and c. */
#define ON_ONE_PIECE(piece, code, a, b, c)    \
  ({                                          \
    const piece a_ = (a), b_ = (b), c_ = (c); \
    (void)a_, (void)b_, (void)c_, (code);     \
  })

#define ON_EACH_PIECE(vector, piece, code, a, b, c)                               \
  ({                                                                              \
    union {                                                                       \
      vector whole;                                                               \
      piece at[sizeof(vector) / sizeof(piece)];                                   \
    } as_ = {a}, bs_ = {b}, cs_ = {c};                                            \
    for (unsigned i_ = 0; i_ < sizeof(vector) / sizeof(piece); i_++)              \
      as_.at[i_] = ON_ONE_PIECE(piece, code, as_.at[i_], bs_.at[i_], cs_.at[i_]); \
    as_.whole;                                                                    \
  })

#define ON_HALF_A_PIECE(code, a, b, c)                                     \
  ((vf32)((vi64)ON_ONE_PIECE(piece_f32, code, (piece_f32)(vi64){(i64)(a)}, \
                             (piece_f32)(vi64){(i64)(b)}, (piece_f32)(vi64){(i64)(c)}))[0])

#if LANES == 2
#define BY_PIECE_F32(code, a, b, c) ON_HALF_A_PIECE(code, a, b, c)
#elif LANES * 4 <= WIDEST_REGISTER
#define BY_PIECE_F32(code, a, b, c) ON_ONE_PIECE(piece_f32, code, a, b, c)
#else
#define BY_PIECE_F32(code, a, b, c) ON_EACH_PIECE(vf32, piece_f32, code, a, b, c)
#endif

#if LANES * 8 <= WIDEST_REGISTER
#define BY_PIECE_F64(code, a, b, c) ON_ONE_PIECE(piece_f64, code, a, b, c)
#else
#define BY_PIECE_F64(code, a, b, c) ON_EACH_PIECE(vf64, piece_f64, code, a, b, c)
#endif

/* An instruction as such code: %0 is its result, %1 is a_ and %2 is b_. Assembly has one spelling
 * for every width and compiler, which the builtins do not. */
#if MC_HAS_NEON
#define PIECE_REGISTER "w"
#else
#define PIECE_REGISTER "x"
#endif
/* NOLINTBEGIN(bugprone-macro-parentheses): an assembly template takes none. */
#define INSTRUCTION(text)                                                                 \
  ({                                                                                      \
    __typeof__(a_ + a_) result_;                                                          \
    __asm__(text : "=" PIECE_REGISTER(result_) : PIECE_REGISTER(a_), PIECE_REGISTER(b_)); \
    result_;                                                                              \
  })
/* NOLINTEND(bugprone-macro-parentheses) */

/* The last resort: `code` is an expression of the number `lane`. */
#define BY_LANE(vector, code)                                       \
  ({                                                                \
    vector lanes_ = {0};                                            \
    for (int lane = 0; lane < LANES; lane++) lanes_[lane] = (code); \
    lanes_;                                                         \
  })

#endif

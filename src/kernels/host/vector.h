/* The dialect of kernels/types.h, on vectors. A kernel first defines LANES, which is the same for
 * all its types, and MASK_BYTES, the size of its widest element. So a type's vector may be half a
 * register or less; values that no loop changes may even fill two. */
#ifndef MATC_KERNELS_DIALECT
#define MATC_KERNELS_DIALECT

#include "kernels/types.h"

#define VECTOR_OF(type) __attribute__((vector_size(LANES * sizeof(type))))
typedef i8 vi8 VECTOR_OF(i8);
typedef i16 vi16 VECTOR_OF(i16);
typedef i32 vi32 VECTOR_OF(i32);
typedef i64 vi64 VECTOR_OF(i64);
typedef u8 vu8 VECTOR_OF(u8);
typedef u16 vu16 VECTOR_OF(u16);
typedef u32 vu32 VECTOR_OF(u32);
typedef u64 vu64 VECTOR_OF(u64);
typedef f32 vf32 VECTOR_OF(f32);
typedef f64 vf64 VECTOR_OF(f64);

/* A true lane is all ones. */
#if MASK_BYTES == 1
typedef vi8 vbool;
#elif MASK_BYTES == 2
typedef vi16 vbool;
#elif MASK_BYTES == 4
typedef vi32 vbool;
#else
typedef vi64 vbool;
#endif

#define HELPER static inline __attribute__((always_inline))

#define INF_f32 __builtin_inff()
#define INF_f64 __builtin_inf()
#define NAN_f32 __builtin_nanf("")
#define NAN_f64 __builtin_nan("")

#define ELEMENT_OF(type) __typeof__((type){0}[0])
#define MASK_OF(type) __typeof__((type){0} == (type){0})

/* Subtracting zero keeps the sign of a zero, and adding would not. */
#define SPLAT(type, x) ((ELEMENT_OF(type))(x) - (type){0})
#define CONVERT(type, x) __builtin_convertvector(x, type)
#define WIDEN(type, x, how) CONVERT(type, x)
#define NARROW CONVERT
#define BITS(type, x) ((type)(x))
#define PICK(test, a, b)                                                                     \
  ({                                                                                         \
    const __auto_type holds_ = (test);                                                       \
    (__typeof__(a))(((__typeof__(holds_))(a)&holds_) | ((__typeof__(holds_))(b) & ~holds_)); \
  })

#if MC_HAS_AVX512
#define WIDEST_REGISTER 64
#elif MC_HAS_AVX
#define WIDEST_REGISTER 32
#else
#define WIDEST_REGISTER 16
#endif
#define FILLS_A_REGISTER(type) (sizeof(type) >= 16 && sizeof(type) <= WIDEST_REGISTER)

/* An x86 instruction from %1 to %0. It must not be reached unless the wider type fills a register;
 * the compiler then checks the operands of this stand-in size instead. */
/* NOLINTBEGIN(bugprone-macro-parentheses): an assembly template takes none. */
#define REGISTER_FOR(type) __attribute__((vector_size(FILLS_A_REGISTER(type) ? sizeof(type) : 16)))
#define CONVERTED_BY(text, type, x)                                                            \
  ({                                                                                           \
    typedef u64 register_ REGISTER_FOR(x);                                                     \
    union {                                                                                    \
      type whole;                                                                              \
      u64 REGISTER_FOR(type) held;                                                             \
    } to_;                                                                                     \
    const union {                                                                              \
      __typeof__(x) whole;                                                                     \
      register_ held;                                                                          \
      u64 bits64;                                                                              \
      u32 bits32;                                                                              \
    } from_ = {x};                                                                             \
    __asm__(text                                                                               \
            : "=x"(to_.held)                                                                   \
            : "x"(sizeof(x) > 8 ? from_.held                                                   \
                                : (register_){sizeof(x) == 8 ? from_.bits64 : from_.bits32})); \
    to_.whole;                                                                                 \
  })
/* NOLINTEND(bugprone-macro-parentheses) */

#if LANES == 4 && MC_HAS_AVX2
#define PRODUCT32(a, b) ((vu64)__builtin_ia32_pmuludq256((pair_of_halves)(a), (pair_of_halves)(b)))
#elif LANES == 2 && MC_HAS_SSE2
#define PRODUCT32(a, b) ((vu64)__builtin_ia32_pmuludq128((pair_of_halves)(a), (pair_of_halves)(b)))
#else
#define PRODUCT32(a, b) (((a)&0xffffffff) * ((b)&0xffffffff))
#endif
typedef i32 pair_of_halves VECTOR_OF(i64);

#define TRUTH(test) CONVERT(vbool, test)
#define TEST(type, truth) CONVERT(MASK_OF(type), truth)

/* Picks lanes by constant numbers, counting through a and then b. */
#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) \
  __builtin_shuffle(a, b, (__typeof__(((a) == (a))[0]) VECTOR_OF((a)[0])){__VA_ARGS__})
#endif

#endif

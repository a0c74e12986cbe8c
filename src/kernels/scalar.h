/* The dialect of types.h, on single values. */
#ifndef MATC_KERNELS_DIALECT
#define MATC_KERNELS_DIALECT

#include "kernels/types.h"

typedef i8 vi8;
typedef i16 vi16;
typedef i32 vi32;
typedef i64 vi64;
typedef u8 vu8;
typedef u16 vu16;
typedef u32 vu32;
typedef u64 vu64;
typedef f32 vf32;
typedef f64 vf64;

#ifdef __cplusplus
typedef bool vbool;
#define HELPER static __device__ __forceinline__
template <class To, class From>
HELPER To same_bits(From value) {
  union {
    From from;
    To to;
  } both = {value};
  return both.to;
}
#define BITS(type, x) same_bits<type>(x)
#else
#define HELPER static inline
/* clang-format off */
#define BITS(type, x) ((union { __typeof__(x) from; type to; }){x}.to) /* NOLINT(bugprone-macro-*) */
/* clang-format on */
#endif

#define INF_f32 BITS(f32, 0x7f800000U)
#define INF_f64 BITS(f64, 0x7ff0000000000000ULL)
#define NAN_f32 BITS(f32, 0x7fc00000U)
#define NAN_f64 BITS(f64, 0x7ff8000000000000ULL)

#define SPLAT(type, x) ((type)(x))
#define PICK(test, a, b) ((test) ? (a) : (b))
#define CONVERT(type, x) ((type)(x))
#define WIDEN(type, x, how) ((type)(x))
#define NARROW CONVERT
#define MULADD_F32 fmaf
#define MULADD_F64 fma
#define PRODUCT32(a, b) ((u64)(u32)(a) * (u32)(b))

/* Between a comparison of values of some type and a vbool. */
#define TRUTH(test) (test)
#define TEST(type, truth) (truth)

#endif

/* Calls glibc's vector math library, libmvec, for the functions that are not worth inlining.
 *
 * Its variants for different widths do not give the same bits, so a machine always uses one, and
 * vectors are split or repeated to fit it. The references are weak because most functions came in
 * glibc 2.35. Without one, and on CPUs where the library's error was not measured, libm serves.
 * A weak reference does not count for --as-needed, so kernels must be linked with --no-as-needed
 * -lmvec. */
#ifndef MATC_KERNELS_HOST_MATH_LIBRARY_H
#define MATC_KERNELS_HOST_MATH_LIBRARY_H

#include "kernels/host/math/pieces.h"

/* `name` is libm's, such as tanf. */
#define LIBRARY_UNARY(vector, name, a)                                                   \
  LIBRARY_CALL(vector, LIBRARY_ENTRY_##vector(v_##name), (library_##vector), (a_), a, a, \
               __builtin_##name((a)[lane]))
#define LIBRARY_BINARY(vector, name, a, b)                                                      \
  LIBRARY_CALL(vector, LIBRARY_ENTRY_##vector(vv_##name), (library_##vector, library_##vector), \
               (a_, b_), a, b, __builtin_##name((a)[lane], (b)[lane]))

#if MC_HAS_LIBMVEC

#if MC_HAS_AVX2 && MC_HAS_FMA
#define LIBRARY_BYTES 32
#define LIBRARY_ENTRY_vf32(suffix) _ZGVdN8##suffix
#define LIBRARY_ENTRY_vf64(suffix) _ZGVdN4##suffix
#define LIBRARY_FILL_vf32 REPEAT_8
#define LIBRARY_FILL_vf64 REPEAT_4
#else
#define LIBRARY_BYTES 16
#define LIBRARY_ENTRY_vf32(suffix) _ZGVbN4##suffix
#define LIBRARY_ENTRY_vf64(suffix) _ZGVbN2##suffix
#define LIBRARY_FILL_vf32 REPEAT_4
#define LIBRARY_FILL_vf64 REPEAT_2
#endif

typedef f32 library_vf32 __attribute__((vector_size(LIBRARY_BYTES)));
typedef f64 library_vf64 __attribute__((vector_size(LIBRARY_BYTES)));

/* Repeating a short vector, unlike padding it with zeros, sends no lane down a slow path. */
#define REPEAT_2(a, i) (a)[(i) % LANES], (a)[((i) + 1) % LANES]
#define REPEAT_4(a, i) REPEAT_2(a, i), REPEAT_2(a, (i) + 2)
#define REPEAT_8(a, i) REPEAT_4(a, i), REPEAT_4(a, (i) + 4)

#define LIBRARY_CALL(vector, entry, parameters, arguments, a, b, fallback)                       \
  ({                                                                                             \
    extern library_##vector entry parameters __attribute__((weak));                              \
    enum { count_ = (sizeof(vector) + LIBRARY_BYTES - 1) / LIBRARY_BYTES };                      \
    union {                                                                                      \
      vector whole;                                                                              \
      library_##vector at[count_];                                                               \
    } as_ = {a}, bs_ = {b};                                                                      \
    if (__builtin_expect((entry) != 0, 1)) {                                                     \
      if (sizeof(vector) < LIBRARY_BYTES) {                                                      \
        as_.at[0] = (library_##vector){LIBRARY_FILL_##vector(a, 0)};                             \
        bs_.at[0] = (library_##vector){LIBRARY_FILL_##vector(b, 0)};                             \
      }                                                                                          \
      for (int i_ = 0; i_ < count_; i_++)                                                        \
        as_.at[i_] =                                                                             \
            ON_ONE_PIECE(library_##vector, entry arguments, as_.at[i_], bs_.at[i_], as_.at[i_]); \
    } else {                                                                                     \
      as_.whole = BY_LANE(vector, fallback);                                                     \
    }                                                                                            \
    as_.whole;                                                                                   \
  })

#else
#define LIBRARY_CALL(vector, entry, parameters, arguments, a, b, fallback) BY_LANE(vector, fallback)
#endif

#endif

/* Atomic forms of the ops that a scatter combines with, on words of 32 and 64 bits. */
#ifndef MATC_KERNELS_CUDA_ATOMICS_H
#define MATC_KERNELS_CUDA_ATOMICS_H

#include "kernels/scalar.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BY_INSTRUCTION(name, type, function, as) \
  HELPER void atomic_##name##_##type(type *at, type value) { function((as *)at, (as)value); }

/* `result` is in terms of a, the element, and b, the value. Bits are compared, because NaN would
 * never equal itself. */
#define BY_SWAPPING(name, type, bits, result)                  \
  HELPER void atomic_##name##_##type(type *at, type b) {       \
    for (bits seen = BITS(bits, *(volatile type *)at);;) {     \
      const type a = BITS(type, seen);                         \
      const bits wanted = BITS(bits, result), expected = seen; \
      if (wanted == expected) return;                          \
      seen = atomicCAS((bits *)at, expected, wanted);          \
      if (seen == expected) return;                            \
    }                                                          \
  }

#define OF_INTEGERS(type, bits)                  \
  BY_INSTRUCTION(add, type, atomicAdd, bits)     \
  BY_INSTRUCTION(minimum, type, atomicMin, type) \
  BY_INSTRUCTION(maximum, type, atomicMax, type)

#define OF_FLOATS(type, bits)                               \
  BY_SWAPPING(minimum, type, bits, a < b || a != a ? a : b) \
  BY_SWAPPING(maximum, type, bits, a > b || a != a ? a : b)
/* NOLINTEND(bugprone-macro-parentheses) */

OF_INTEGERS(i32, u32)
OF_INTEGERS(u32, u32)
OF_INTEGERS(i64, u64)
OF_INTEGERS(u64, u64)
OF_FLOATS(f32, u32)
OF_FLOATS(f64, u64)

#if MC_HAS_F64_ATOMICS
BY_INSTRUCTION(add, f64, atomicAdd, f64)
#else
BY_SWAPPING(add, f64, u64, a + b)
#endif

/* The instruction flushes subnormals to zero. Beside a value of 2^-100 or more, a subnormal element
 * is lost in any case, and no sum is subnormal. */
BY_SWAPPING(add_tiny, f32, u32, a + b)
HELPER void atomic_add_f32(f32 *at, f32 value) {
  if ((BITS(u32, value) & 0x7fffffff) < (127 - 100) << 23) {
    atomic_add_tiny_f32(at, value);
  } else {
    atomicAdd(at, value);
  }
}

#endif

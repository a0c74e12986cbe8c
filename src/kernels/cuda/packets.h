/* What every CUDA kernel uses to find and move its elements. */
#ifndef MATC_KERNELS_CUDA_PACKETS_H
#define MATC_KERNELS_CUDA_PACKETS_H

#include "kernels/scalar.h"

#define PACKET(name, type, count, alignment)           \
  typedef struct __attribute__((aligned(alignment))) { \
    type at[count];                                    \
  } name

/* The renderer works out the multiplier and the shift for each divisor. */
HELPER i32 divide(i32 dividend, u32 multiplier, i32 shift) {
  return (i32)(((u32)(PRODUCT32(dividend, multiplier) >> 32) + (u32)dividend) >> shift);
}

#endif

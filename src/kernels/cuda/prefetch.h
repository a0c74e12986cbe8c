/* mc_prefetch's kernel. Each thread loads one byte of a sector, and does not wait for it. Unlike a
 * prefetch instruction, a load is never dropped, and it also brings over managed memory's pages. */
#ifndef MATC_KERNELS_CUDA_PREFETCH_H
#define MATC_KERNELS_CUDA_PREFETCH_H

#include "kernels/scalar.h"

extern "C" __global__ void matc_kernel(const u8 *first, i64 bytes, i64 step, i64 touches, i64 rows,
                                       i64 row_stride, i64 planes, i64 plane_stride) {
  const i64 threads = (i64)gridDim.x * blockDim.x;
  for (i64 at = (i64)blockIdx.x * blockDim.x + threadIdx.x; at < touches * rows * planes;
       at += threads) {
    const i64 row = at / touches, within = LEAST(at % touches * step, bytes - 1);
    const volatile u8 *byte = first + row / rows * plane_stride + row % rows * row_stride + within;
    const u8 unused = *byte;
    (void)unused;
  }
}

#endif

/* A whole kernel: each thread bisects a sorted row for one value. */
#ifndef MATC_KERNELS_CUDA_SEARCH_H
#define MATC_KERNELS_CUDA_SEARCH_H

#include "kernels/cuda/ordered.h"

extern "C" __global__ void matc_kernel(const element *__restrict__ rows,
                                       const element *__restrict__ values,
                                       i64 *__restrict__ positions, i64 length, i64 count,
                                       i64 share, u32 right) {
  const i64 threads = (i64)gridDim.x * blockDim.x;
  for (i64 at = (i64)blockIdx.x * blockDim.x + threadIdx.x; at < count; at += threads) {
    const element *row = share == count ? rows : rows + at / share * length;
    const element value = values[at];
    i64 low = 0;
    for (i64 choices = length + 1; choices > 1; choices -= choices / 2) {
      const element last = row[low + choices / 2 - 1];
      if (right ? !precedes(value, last) : precedes(last, value)) low += choices / 2;
    }
    positions[at] = low;
  }
}

#endif

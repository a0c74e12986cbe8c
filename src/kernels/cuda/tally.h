/* A whole kernel, which adds up weights of the type TOTAL by bin; with no numbers it clears the
 * totals. Each block takes a part of a row. If the bins fit it counts in shared memory first, since
 * atomics on a few global addresses would queue up. */
#ifndef MATC_KERNELS_CUDA_TALLY_H
#define MATC_KERNELS_CUDA_TALLY_H

#include "kernels/cuda/atomics.h"

enum { SHARED_BINS = 4096 };

HELPER void add_to(i64 *total, i64 value) { atomic_add_i64(total, value); }
HELPER void add_to(f64 *total, f64 value) { atomic_add_f64(total, value); }

extern "C" __global__ void matc_kernel(const i32 *numbers, const TOTAL *weights, TOTAL *totals,
                                       i64 rows, i64 length, i64 bins, i64 parts) {
  __shared__ TOTAL near[SHARED_BINS];
  if (!numbers) {
    const i64 threads = (i64)gridDim.x * blockDim.x;
    for (i64 at = (i64)blockIdx.x * blockDim.x + threadIdx.x; at < rows * bins; at += threads)
      totals[at] = 0;
    return;
  }
  const bool gathers = bins <= SHARED_BINS && bins < length / parts;
  for (i64 unit = blockIdx.x; unit < rows * parts; unit += gridDim.x) {
    const i64 row = unit / parts;
    for (u32 bin = threadIdx.x; gathers && bin < bins; bin += blockDim.x) near[bin] = 0;
    __syncthreads();
    for (i64 i = unit % parts * blockDim.x + threadIdx.x; i < length; i += parts * blockDim.x) {
      const u32 bin = (u32)numbers[row * length + i];
      if (bin >= bins) continue;
      const TOTAL weight = weights ? weights[row * length + i] : 1;
      if (gathers) {
        add_to(&near[bin], weight);
      } else {
        add_to(&totals[row * bins + bin], weight);
      }
    }
    __syncthreads();
    for (u32 bin = threadIdx.x; gathers && bin < bins; bin += blockDim.x) {
      if (near[bin] != 0) add_to(&totals[row * bins + bin], near[bin]);
    }
  }
}

#endif

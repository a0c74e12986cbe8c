/* A whole kernel, for an order too high for registers and transition matrices. A block filters one
 * channel, and its threads share the state. That is a ring in `last_state`, whose head starts where
 * it will end at element 0. */
#ifndef MATC_KERNELS_CUDA_RECURRENCE_RING_H
#define MATC_KERNELS_CUDA_RECURRENCE_RING_H

#include "kernels/cuda/recurrence_numbers.h"

typedef number<PART> value;

extern "C" __global__ void matc_kernel(const value *__restrict__ signal, value *result,
                                       const value *__restrict__ b, const value *first_state,
                                       value *last_state, i64 order, i64 length, i64 inner) {
  const value *a = b + order + 1;
  const i64 row = blockIdx.x / inner, within = blockIdx.x % inner;
  const i64 samples = row * length * inner + within, states = row * order * inner + within;
  i64 head = (order - length % order) % order;
  const auto ring = [&](i64 k) -> value & {
    return last_state[states + (head + k - (head + k < order ? 0 : order)) * inner];
  };
  for (i64 k = threadIdx.x; k < order; k += blockDim.x) ring(k) = first_state[states + k * inner];
  for (i64 t = 0; t < length; t++) {
    const value x = signal[samples + t * inner];
    __syncthreads();
    const value y = ring(0) + x * b[0];
    __syncthreads();
    for (i64 k = threadIdx.x + 1; k <= order; k += blockDim.x)
      ring(k) = (k < order ? ring(k) : value{}) + x * b[k] - y * a[k];
    if (threadIdx.x == 0) result[samples + t * inner] = y;
    head = head + 1 < order ? head + 1 : 0;
  }
}

#endif

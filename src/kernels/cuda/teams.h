/* Passing values between the threads of a block, all of which must take part. A seat is a thread's
 * number in its block. */
#ifndef MATC_KERNELS_CUDA_TEAMS_H
#define MATC_KERNELS_CUDA_TEAMS_H

#include "kernels/scalar.h"

#define WARP 32
#define SEAT (threadIdx.y * blockDim.x + threadIdx.x)

/* Offers some bits, and gives those that another seat offered. */
HELPER u64 bits_from_thread(u64 bits, u32 seat) {
  __shared__ u64 offers[1024];
  offers[SEAT] = bits;
  __syncthreads();
  bits = offers[seat];
  __syncthreads();
  return bits;
}

#define FROM_THREAD(type, value, seat) BITS(type, bits_from_thread(BITS(u64, value), seat))

/* The same for a seat in the same warp. */
#if MC_HAS_WARP_SHUFFLE
#define FROM_LANE(type, value, seat) (type) __shfl_sync(0xffffffff, value, (seat) % WARP)
#else
#define FROM_LANE FROM_THREAD
#endif

#endif

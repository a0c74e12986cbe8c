/* A whole kernel: each thread filters one chunk of one channel, with its state in registers. There
 * is room for SECTIONS sections of order ORDER, in numbers of PART.
 *
 * With no result, it starts all chunks but the first at rest, and leaves their last states in
 * `entries`. With one, it takes their first states from there. The result may be the signal. */
#ifndef MATC_KERNELS_CUDA_RECURRENCE_CHUNKS_H
#define MATC_KERNELS_CUDA_RECURRENCE_CHUNKS_H

#include "kernels/cuda/recurrence_numbers.h"

typedef number<PART> value;

/* Samples pass through shared memory, so that a warp reads and writes whole lines. */
#define TILE ((i32)(128 / sizeof(value)))
#define UNROLLED _Pragma("unroll")
#define REGISTER_BYTES 800 /* of the 1020 that a thread may have */

struct tiles {
  value samples[THREADS][TILE + 1];
  i64 start[THREADS], count[THREADS]; /* of each thread's chunk */
};

/* Neighbouring threads take neighbouring channels if those lie together, and else samples. */
template <class Move>
HELPER void move_tiles(tiles &shared, i64 done, i64 inner, Move move) {
  const bool by_channel = inner * sizeof(value) >= 32;
#pragma unroll 8
  for (i32 i = 0; i < TILE; i++) {
    const i32 at = i * THREADS + threadIdx.x;
    const i32 owner = by_channel ? threadIdx.x : at / TILE, t = by_channel ? i : at % TILE;
    if (done + t < shared.count[owner])
      move(shared.samples[owner][t], shared.start[owner] + (done + t) * inner);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS)
    matc_kernel(const value *signal, value *result, i64 writes, const value *coefficients,
                const value *first_state, value *last_state, precise *entries, const i64 *top,
                i64 sections, i64 order, i64 outer, i64 length, i64 inner, i64 chunk, i64 chunks) {
  __shared__ tiles shared;
  __shared__ value b[SECTIONS][ORDER + 1], a[SECTIONS][ORDER + 1];
  if (chunks > 1 && *top == NO_LEVEL) {
    if (!writes) return;
    chunk = length, chunks = 1;
  }
  for (i32 at = threadIdx.x; at < SECTIONS * (ORDER + 1); at += THREADS) {
    const i32 s = at / (ORDER + 1), k = at % (ORDER + 1);
    const bool given = s < sections && k <= order;
    b[s][k] = given ? coefficients[2 * s * (order + 1) + k] : value{};
    a[s][k] = given ? coefficients[(2 * s + 1) * (order + 1) + k] : value{};
  }
  const i64 thread = (i64)blockIdx.x * THREADS + threadIdx.x;
  const i64 within = thread % inner, own = thread / inner % chunks, row = thread / inner / chunks;
  const i64 count = row < outer ? LEAST(chunk, length - own * chunk) : 0;
  const i64 entry = ((row * inner + within) * chunks + own) * sections * order;
  shared.start[threadIdx.x] = (row * length + own * chunk) * inner + within;
  shared.count[threadIdx.x] = count;

#define EACH_STATE \
  UNROLLED for (i32 s = 0; s < SECTIONS; s++) UNROLLED for (i32 k = 0; k < ORDER; k++)
#define IN_STATES (((s * outer + row) * order + k) * inner + within)
  value state[SECTIONS][ORDER] = {};
  EACH_STATE {
    if (!count || s >= sections || k >= order) continue;
    if (own == 0) state[s][k] = first_state[IN_STATES];
    if (own > 0 && writes) state[s][k] = rounded<PART>(entries[entry + s * order + k]);
  }

  for (i64 done = 0; __syncthreads_or(done < count); done += TILE) {
    move_tiles(shared, done, inner, [&](value &sample, i64 at) { sample = signal[at]; });
    __syncthreads();
    const i32 steps = (i32)MOST(LEAST(count - done, TILE), 0);
#pragma unroll 1
    for (i32 t = 0; t < steps; t++) {
      /* Beside a large state there is no room to hoist the coefficients into registers. */
      if (sizeof state + sizeof b + sizeof a > REGISTER_BYTES) __threadfence_block();
      value y = shared.samples[threadIdx.x][t];
      UNROLLED for (i32 s = 0; s < SECTIONS; s++) {
        if (s >= sections) break;
        const value x = y;
        y = state[s][0] + x * b[s][0];
        UNROLLED for (i32 k = 1; k < ORDER; k++) {
          state[s][k - 1] = state[s][k] + x * b[s][k] - y * a[s][k];
        }
        state[s][ORDER - 1] = x * b[s][ORDER] - y * a[s][ORDER];
      }
      shared.samples[threadIdx.x][t] = y;
    }
    if (!writes) continue;
    __syncthreads();
    move_tiles(shared, done, inner, [&](value &sample, i64 at) { result[at] = sample; });
  }

  EACH_STATE {
    if (!count || s >= sections || k >= order) continue;
    if (!writes) entries[entry + s * order + k] = widened(state[s][k]);
    if (writes && own == chunks - 1) last_state[IN_STATES] = state[s][k];
  }
}

#endif

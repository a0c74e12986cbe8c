/* A whole kernel: one level of carrying a filter's states along its chunks. Each level has entries
 * [channels, count, states], and a group of them has one parent in the level above.
 *
 * On the way up, an entry is what its stretch of the signal adds to the state, and a group's total
 * goes to its parent. On the way down, each becomes the state at the start of its stretch. The top
 * level is one group, however long it is. A group has a thread for each element of the state. */
#ifndef MATC_KERNELS_CUDA_RECURRENCE_CARRY_H
#define MATC_KERNELS_CUDA_RECURRENCE_CARRY_H

#include "kernels/cuda/recurrence_numbers.h"

extern "C" __global__ void __launch_bounds__(THREADS)
    matc_kernel(const precise *__restrict__ matrix, precise *entries, precise *parents,
                const i64 *top, i64 level, i64 downwards, i64 channels, i64 count, i64 group,
                i64 states, i64 order) {
  __shared__ precise shared[2][THREADS];
  if (level > *top || (level == *top && !downwards)) return;
  const bool is_top = level == *top;
  if (is_top) group = count;
  const i64 groups = (count + group - 1) / group;
  const i32 teams = THREADS / (i32)states, team = threadIdx.x / (i32)states;
  const i32 row = threadIdx.x % (i32)states;
  const i64 first_parent = (i64)blockIdx.x * teams, parent = first_parent + team;
  if (first_parent >= channels * groups) return;

  const bool active = team < teams && parent < channels * groups;
  const i64 first = parent % groups * group, own = active ? LEAST(group, count - first) : 0;
  const i64 start = (parent / groups * count + first) * states + row;
  precise state = {};
  if (active && downwards && !is_top) state = parents[parent * states + row];
  for (i64 i = 0; i < group; i++) {
    shared[i % 2][threadIdx.x] = state;
    __syncthreads();
    if (i >= own) continue;
    const precise added = entries[start + i * states];
    if (downwards) entries[start + i * states] = state;
    state = row_times(matrix, (i32)states, (i32)order, row, shared[i % 2] + team * states) + added;
  }
  if (active && !downwards) parents[parent * states + row] = state;
}

#endif

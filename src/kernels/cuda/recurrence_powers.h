/* A whole kernel, of one block: the matrices that take a filter's state across one chunk with no
 * input, and across a group at each level above that. It also finds the top level, which is the
 * last whose matrix is accurate. */
#ifndef MATC_KERNELS_CUDA_RECURRENCE_POWERS_H
#define MATC_KERNELS_CUDA_RECURRENCE_POWERS_H

#include "kernels/cuda/recurrence_numbers.h"

/* If a section's powers have entries as large as g, filtering loses a factor of g in accuracy.
 * Powers found step by step lose g^2, and by squaring up to g^4. Between sections, a large entry
 * only reflects how the gain is shared. */
#define SQUARING_LIMIT 1048576.0
#define STEPPING_LIMIT 1e15
#define FINITE_LIMIT 1e150

struct cascade {
  const void *coefficients;
  bool is_single;
  i32 order, states;

  __device__ precise coefficient(i32 section, i32 which, i32 k) const {
    const i32 at = (2 * section + which) * (order + 1) + k;
    return is_single ? widened(((const number<f32> *)coefficients)[at])
                     : widened(((const number<f64> *)coefficients)[at]);
  }

  /* What one step makes of a state that is 1 at `column`. */
  __device__ precise transition(i32 row, i32 column) const {
    const auto one_if = [](bool test) { return precise{{test ? 1.0 : 0.0, 0}}; };
    const i32 section = row / order, k = row % order + 1;
    precise x = {}, y = {};
    for (i32 s = 0; s <= section; s++) {
      x = y;
      y = one_if(column == s * order) + x * coefficient(s, 0, 0);
    }
    return one_if(k < order && column == row + 1) + x * coefficient(section, 0, k) -
           y * coefficient(section, 1, k);
  }

  /* All threads call these two. This one says whether the product is within the limit. */
  __device__ bool multiply(precise *product, const precise *left, const precise *right,
                           f64 limit) const {
    bool beyond = false;
    for (i32 at = threadIdx.x; at < states * states; at += blockDim.x) {
      const i32 row = at % states, column = at / states;
      const precise entry = row_times(left, states, order, row, right + column * states);
      f64 size = fabs(entry.real.high);
#if IS_COMPLEX
      size += fabs(entry.imag.high);
#endif
      beyond |= !(size < (row / order == column / order ? limit : FINITE_LIMIT));
      product[at] = entry;
    }
    return !__syncthreads_or(beyond);
  }

  __device__ void copy(precise *to, const precise *from) const {
    for (i32 at = threadIdx.x; at < states * states; at += blockDim.x) to[at] = from[at];
    __syncthreads();
  }

  /* Squares a matrix in place until its exponent has grown by a factor. */
  __device__ bool raise(precise *matrix, precise *spare, i64 factor) const {
    for (; factor > 1; factor /= 2) {
      if (!multiply(spare, matrix, matrix, SQUARING_LIMIT)) return false;
      copy(matrix, spare);
    }
    return true;
  }
};

/* `matrices` has one for each level, and two more to work in. Chunk and group are powers of 2. */
extern "C" __global__ void matc_kernel(const void *coefficients, i64 is_single, i64 sections,
                                       i64 order, i64 chunk, i64 group, i64 levels,
                                       precise *matrices, i64 *top) {
  const cascade filter = {coefficients, is_single != 0, (i32)order, (i32)(sections * order)};
  const i32 size = filter.states * filter.states;
  precise *step = matrices + levels * size, *spare = step + size;
  for (i32 at = threadIdx.x; at < size; at += blockDim.x)
    matrices[at] = step[at] = filter.transition(at % filter.states, at / filter.states);
  __syncthreads();

  i64 level = 0;
  if (filter.raise(matrices, spare, chunk)) {
    for (; level + 1 < levels; level++) {
      precise *next = matrices + (level + 1) * size;
      filter.copy(next, next - size);
      if (!filter.raise(next, spare, group)) break;
    }
  } else {
    filter.copy(matrices, step);
    for (i64 power = 1; power < chunk && level != NO_LEVEL; power++) {
      if (!filter.multiply(spare, step, matrices, STEPPING_LIMIT)) level = NO_LEVEL;
      filter.copy(matrices, spare);
    }
  }
  if (threadIdx.x == 0) *top = level;
}

#endif

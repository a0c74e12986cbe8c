/* The numbers of a recursive filter's kernels. IS_COMPLEX is 0 or 1. */
#ifndef MATC_KERNELS_CUDA_RECURRENCE_NUMBERS_H
#define MATC_KERNELS_CUDA_RECURRENCE_NUMBERS_H

#include "kernels/scalar.h"

/* A sum of two doubles, which has about 104 bits. A transition matrix magnifies the errors of
 * carrying a state twice, and those of filtering only once, so states are carried in these. */
struct twofold {
  f64 high, low;
};

HELPER twofold normalized(f64 large, f64 small) {
  const f64 high = large + small;
  return {high, small - (high - large)};
}

HELPER twofold operator+(twofold a, twofold b) {
  const f64 sum = a.high + b.high, from_b = sum - a.high;
  return normalized(sum, (a.high - (sum - from_b)) + (b.high - from_b) + (a.low + b.low));
}

HELPER twofold operator-(twofold a, twofold b) { return a + twofold{-b.high, -b.low}; }

HELPER twofold operator*(twofold a, twofold b) {
  const f64 product = a.high * b.high;
  return normalized(product, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product))));
}

#if IS_COMPLEX
template <class Part>
struct number {
  Part real, imag;
  __device__ number operator+(number b) const { return {real + b.real, imag + b.imag}; }
  __device__ number operator-(number b) const { return {real - b.real, imag - b.imag}; }
  __device__ number operator*(number b) const {
    return {real * b.real - imag * b.imag, real * b.imag + imag * b.real};
  }
};
#define EACH_PART(function, x) \
  { function((x).real), function((x).imag) }
#else
template <class Part>
struct number {
  Part real;
  __device__ number operator+(number b) const { return {real + b.real}; }
  __device__ number operator-(number b) const { return {real - b.real}; }
  __device__ number operator*(number b) const { return {real * b.real}; }
};
#define EACH_PART(function, x) \
  { function((x).real) }
#endif

typedef number<twofold> precise;

HELPER twofold widened_part(f64 x) { return {x, 0}; }

template <class Part>
HELPER precise widened(number<Part> x) {
  return EACH_PART(widened_part, x);
}

template <class Part>
HELPER Part rounded_part(twofold x) {
  return (Part)x.high;
}

template <class Part>
HELPER number<Part> rounded(precise x) {
  return EACH_PART(rounded_part<Part>, x);
}

/* One row of a transition matrix times a vector. The matrix is
 * stored by columns. No section depends on a later one. */
HELPER precise row_times(const precise *matrix, i32 states, i32 order, i32 row,
                         const precise *vector) {
  precise total = {};
  for (i32 k = 0; k < (row / order + 1) * order; k++)
    total = total + matrix[k * states + row] * vector[k];
  return total;
}

/* The top level when even one chunk's matrix is of no use, so that a channel is not cut up. */
#define NO_LEVEL (-1)

#endif

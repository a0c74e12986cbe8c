/* A whole kernel: result = alpha * product + beta * addend, for the cases that cuBLAS leaves. INPUT
 * and OUTPUT name the types of the elements. */
#ifndef MATC_KERNELS_CUDA_SCALING_H
#define MATC_KERNELS_CUDA_SCALING_H

#include "kernels/half.h"
#include "kernels/product_source.h"

template <class Real>
struct number {
  Real real, imag;
};

template <class Real>
struct real_element {
  typedef Real part;
  Real value;
  __device__ number<Real> load() const { return {value, 0}; }
  __device__ void store(number<Real> from) { value = from.real; }
};

template <class Real>
struct complex_element {
  typedef Real part;
  number<Real> value;
  __device__ number<Real> load() const { return value; }
  __device__ void store(number<Real> from) { value = from; }
};

template <bool is_f16>
struct half_element {
  typedef f32 part;
  u16 bits;
  __device__ number<f32> load() const { return {is_f16 ? f16_to_f32(bits) : bf16_to_f32(bits), 0}; }
  __device__ void store(number<f32> from) {
    bits = is_f16 ? f32_to_f16(from.real) : f32_to_bf16(from.real);
  }
};

typedef half_element<true> f16_element;
typedef half_element<false> bf16_element;
typedef real_element<f32> f32_element;
typedef real_element<f64> f64_element;
typedef complex_element<f32> c64_element;
typedef complex_element<f64> c128_element;

typedef OUTPUT::part part;
typedef number<part> value;

HELPER value plus(value a, value b) { return {a.real + b.real, a.imag + b.imag}; }

/* A real factor scales each part, so an infinite part does not spoil the other. */
HELPER value times(value factor, bool is_complex, value x) {
  if (!is_complex) return {factor.real * x.real, factor.real * x.imag};
  return {factor.real * x.real - factor.imag * x.imag, factor.real * x.imag + factor.imag * x.real};
}

#define FACTOR(name) f64 name##_real, f64 name##_imag, i64 name##_is_complex
#define SCALED(name, x) times({(part)name##_real, (part)name##_imag}, name##_is_complex, x)
#define MATRIX(type, name) type *name, i64 name##_batch, i64 name##_row, i64 name##_column
#define AT(name, i, j) name[blockIdx.z * name##_batch + (i)*name##_row + (j)*name##_column]

extern "C" __global__ void matc_kernel(i64 m, i64 n, i64 k, i64 source, i64 adds, FACTOR(alpha),
                                       FACTOR(beta), MATRIX(const INPUT, left),
                                       MATRIX(const INPUT, right), MATRIX(const OUTPUT, addend),
                                       MATRIX(OUTPUT, result)) {
  const i64 j = (i64)blockIdx.x * blockDim.x + threadIdx.x;
  for (i64 i = (i64)blockIdx.y * blockDim.y + threadIdx.y; j < n && i < m;
       i += (i64)gridDim.y * blockDim.y) {
    value total = {0, 0};
    if (source == MCI_STORED_PRODUCT) total = AT(result, i, j).load();
    for (i64 term = 0; source == MCI_COMPUTED_PRODUCT && term < k; term++) {
      const bool is_complex = sizeof(INPUT) == sizeof(value);
      total = plus(total, times(AT(left, i, term).load(), is_complex, AT(right, term, j).load()));
    }
    if (source != MCI_NO_PRODUCT) total = SCALED(alpha, total);
    if (adds) total = plus(total, SCALED(beta, AT(addend, i, j).load()));
    AT(result, i, j).store(total);
  }
}

#endif

// What the simulated factorizations compute, by LAPACK, and how they leave their arrays.
#pragma once

#include <cuComplex.h>
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "../garbage.h"
#include "../report.h"

namespace simulator {

template <class T>
constexpr bool is_complex = !std::is_floating_point_v<T>;
template <class T>
using Real =
    std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, cuComplex>, float, double>;

// Fortran takes every argument by address, and then the lengths of its strings.
template <class T, class... Arguments>
int lapack(const char *routine, Arguments... arguments) {
  static void *const library = dlopen(SIMULATOR_LAPACK, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  const std::string name =
      "sdcz"[2 * is_complex<T> + (sizeof(Real<T>) == 8)] + std::string(routine) + "_";
  void *symbol = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
  if (symbol == nullptr)
    fail(CUDA_ERROR_NOT_SUPPORTED, "%s has no %s", SIMULATOR_LAPACK, name.c_str());
  const auto address = [](auto &argument) -> const void * {
    if constexpr (std::is_pointer_v<std::decay_t<decltype(argument)>>) {
      return argument;
    } else {
      return &argument;
    }
  };
  int info = 0;
  using Function = void(decltype(address(arguments))..., int *, size_t, size_t);
  reinterpret_cast<Function *>(symbol)(address(arguments)..., &info, 1, 1);
  if (info < 0) fail(CUDA_ERROR_INVALID_VALUE, "%s refuses argument %d", name.c_str(), -info);
  return info;
}

template <class T>
struct Matrix {
  T *data;
  int rows, columns, leading;

  // Only an empty matrix has no data.
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn)
  T &operator()(int row, int column) const { return data[ptrdiff_t{column} * leading + row]; }

  void spoil(bool upper_only = false) const {
    for (int j = 0; j < columns; ++j) {
      fill_with_garbage(&(*this)(0, j), sizeof(T) * static_cast<size_t>(upper_only ? j : rows));
    }
  }

  // NVIDIA promises nothing for an iteration on such input.
  void require_finite(bool lower_only) const {
    for (int j = 0; j < columns; ++j) {
      const auto *parts = reinterpret_cast<const Real<T> *>(&(*this)(0, j));
      for (int i = lower_only ? j << is_complex<T> : 0; i < rows << is_complex<T>; ++i) {
        if (!std::isfinite(parts[i])) fail(CUDA_ERROR_LAUNCH_FAILED, "the matrix is not finite");
      }
    }
  }
};

template <class T>
struct Workspace {
  explicit Workspace(const Matrix<T> &a)
      : count(8 * (a.rows + a.columns)),
        elements(static_cast<size_t>(count)),
        reals(elements.size()) {}
  int count;
  std::vector<T> elements;
  std::vector<Real<T>> reals;
};

template <class T>
void substitute(int operation, Matrix<T> a, const int *pivots, Matrix<T> b) {
  for (int i = 0; i < a.rows; ++i) {
    if (pivots[i] <= i || pivots[i] > a.rows)
      fail(CUDA_ERROR_ILLEGAL_ADDRESS, "pivot %d is %d", i, pivots[i]);
  }
  lapack<T>("getrs", "NTC"[operation], a.rows, b.columns, a.data, a.leading, pivots, b.data,
            b.leading);
}

template <class T>
int reflect(Matrix<T> a, T *tau) {
  Workspace<T> work(a);
  return lapack<T>("geqrf", a.rows, a.columns, a.data, a.leading, tau, work.elements.data(),
                   work.count);
}

template <class T>
int singular_values(char left, char right, Matrix<T> a, Real<T> *s, Matrix<T> u, Matrix<T> vt) {
  a.require_finite(false);
  Workspace<T> work(a);
  const auto call = [&](auto... reals) {
    return lapack<T>("gesvd", left, right, a.rows, a.columns, a.data, a.leading, s, u.data,
                     u.leading, vt.data, vt.leading, work.elements.data(), work.count, reals...);
  };
  const int info = is_complex<T> ? call(work.reals.data()) : call();
  a.spoil();
  return info;
}

template <class T>
int eigenvalues(bool vectors, Matrix<T> a, Real<T> *w) {
  a.require_finite(true);
  Workspace<T> work(a);
  const auto call = [&](const char *name, auto... reals) {
    return lapack<T>(name, vectors ? 'V' : 'N', 'L', a.rows, a.data, a.leading, w,
                     work.elements.data(), work.count, reals...);
  };
  const int info = is_complex<T> ? call("heev", work.reals.data()) : call("syev");
  if (!vectors) a.spoil();
  return info;
}

template <class T>
void make_adjoint(Matrix<T> a) {
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < j; ++i) std::swap(a(i, j), a(j, i));
  }
  if constexpr (is_complex<T>) {
    for (int i = 0; i < a.rows * a.columns; ++i) a(i % a.rows, i / a.rows).y *= -1;
  }
}

}  // namespace simulator

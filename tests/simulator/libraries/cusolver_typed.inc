// The entry points of cusolver.cpp for one PRECISION, whose elements are T.
#define PASTE(library, precision, name) library##precision##name
#define NAMED(library, precision, name) PASTE(library, precision, name)
#define SOLVER(name, ...)                                                                   \
  extern "C" cusolverStatus_t NAMED(cusolverDn, PRECISION, name)(cusolverDnHandle_t handle, \
                                                                 __VA_ARGS__)
#define BLAS(name, ...) \
  extern "C" cublasStatus_t NAMED(cublas, PRECISION, name)(cublasHandle_t handle, __VA_ARGS__)
#ifdef IS_COMPLEX
#define EITHER(real, complex) complex
#else
#define EITHER(real, complex) real
#endif

SOLVER(getrf_bufferSize, int m, int n, T *, int, int *size) {
  return answer(__func__, handle, size, wanted_work(getrf, m, n));
}
SOLVER(getrf, int m, int n, T *a, int lda, T *work, int *pivots, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(work, wanted_work(getrf, m, n), 0);
    factor_lu<T>(call, call.matrices(a, m, n, lda, "A"), std::min(m, n), pivots, info, 1);
  });
}
BLAS(getrfBatched, int n, T *const a[], int lda, int *pivots, int *info, int count) {
  return perform(__func__, handle, [&](const Call &call) {
    factor_lu<T>(call, call.pointed<T>(a, n, n, lda, count), n, pivots, info, count);
  });
}

SOLVER(getrs, cublasOperation_t form, int n, int sides, const T *a, int lda, const int *pivots,
       T *b, int ldb, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    solve_lu(call, form, n, call.matrices(a, n, n, lda, "A", 1, Access::read), pivots,
             call.matrices(b, n, sides, ldb, "B"), info, 1, true);
  });
}
BLAS(getrsBatched, cublasOperation_t form, int n, int sides, const T *const a[], int lda,
     const int *pivots, T *const b[], int ldb, int *info, int count) {
  return perform(__func__, handle, [&](const Call &call) {
    clear_host_info(call, info);
    solve_lu(call, form, n, call.pointed<T>(a, n, n, lda, count, Access::read), pivots,
             call.pointed<T>(b, n, sides, ldb, count), nullptr, count, false);
  });
}

SOLVER(potrf_bufferSize, cublasFillMode_t, int n, T *, int, int *size) {
  return answer(__func__, handle, size, wanted_work(potrf, n, n));
}
SOLVER(potrf, cublasFillMode_t part, int n, T *a, int lda, T *work, int size, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(work, size, wanted_work(potrf, n, n));
    factor_cholesky<T>(call, part, call.matrices(a, n, n, lda, "A"), info, 1, false);
  });
}
SOLVER(potrfBatched, cublasFillMode_t part, int n, T *a[], int lda, int *info, int count) {
  return perform(__func__, handle, [&](const Call &call) {
    factor_cholesky<T>(call, part, call.pointed<T>(a, n, n, lda, count), info, count, true);
  });
}

SOLVER(geqrf_bufferSize, int m, int n, T *, int, int *size) {
  return answer(__func__, handle, size, wanted_work(geqrf, m, n));
}
SOLVER(geqrf, int m, int n, T *data, int lda, T *scales, T *work, int size, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(work, size, wanted_work(geqrf, m, n));
    const auto a = call.matrices(data, m, n, lda, "A");
    const auto tau = call.array(scales, std::min(m, n), "tau");
    call.each(1, info, [=](const Moment &now, ptrdiff_t) { return reflect(a(now), tau(now)); });
  });
}
BLAS(geqrfBatched, int m, int n, T *const data[], int lda, T *const scales[], int *info,
     int count) {
  return perform(__func__, handle, [&](const Call &call) {
    clear_host_info(call, info);
    const auto a = call.pointed<T>(data, m, n, lda, count);
    const auto tau = call.pointed<T>(scales, std::min(m, n), 1, lda, count);
    const auto body = [=](const Moment &now, ptrdiff_t i) {
      return reflect(a(now, i), tau(now, i).data);
    };
    call.each(count, nullptr, body, false);
  });
}

SOLVER(EITHER(orgqr_bufferSize, ungqr_bufferSize), int m, int n, int, const T *, int, const T *,
       int *size) {
  return answer(__func__, handle, size, wanted_work(orgqr, m, n));
}
SOLVER(EITHER(orgqr, ungqr), int m, int n, int k, T *data, int lda, const T *scales, T *work,
       int size, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.require(m >= n && n >= k, "it needs m >= n >= k");
    call.workspace(work, size, wanted_work(orgqr, m, n));
    const auto a = call.matrices(data, m, n, lda, "A");
    const auto tau = call.array(scales, k, "tau", Access::read);
    call.each(1, info, [=](const Moment &now, ptrdiff_t) {
      Workspace<T> own(a(now));
      return lapack<T>(EITHER("orgqr", "ungqr"), m, n, k, a(now).data, lda, tau(now),
                       own.elements.data(), own.count);
    });
  });
}

SOLVER(gesvd_bufferSize, int m, int n, int *size) {
  return answer(__func__, handle, size, wanted_work(gesvd, m, n));
}
SOLVER(gesvd, signed char left, signed char right, int m, int n, T *data, int lda, Real<T> *values,
       T *left_data, int ldu, T *right_data, int ldvt, T *work, int size, Real<T> *, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.iterates();
    call.require(m >= n, "it needs m >= n");
    call.require(left != 'O' && right != 'O', "overwriting A with vectors is not simulated");
    call.workspace(work, size, wanted_work(gesvd, m, n));
    const auto a = call.matrices(data, m, n, lda, "A");
    const auto u = call.matrices(left_data, m, left == 'N' ? 0 : left == 'S' ? n : m, ldu, "U");
    const auto vt = call.matrices(right_data, n, right == 'N' ? 0 : n, ldvt, "VT");
    const auto s = call.array(values, n, "S");
    call.each(1, info, [=](const Moment &now, ptrdiff_t) {
      return singular_values(left, right, a(now), s(now), u(now), vt(now));
    });
  });
}

SOLVER(gesvdjBatched_bufferSize, cusolverEigMode_t, int m, int n, const T *, int, const Real<T> *,
       const T *, int, const T *, int, int *size, gesvdjInfo_t, int count) {
  return answer(__func__, handle, size, wanted_work(gesvdj, m, n, count));
}
// It gives V and not its adjoint, and needs room for both sets of vectors whatever the job.
SOLVER(gesvdjBatched, cusolverEigMode_t job, int m, int n, T *data, int lda, Real<T> *values,
       T *left_data, int ldu, T *right_data, int ldv, T *work, int size, int *info,
       gesvdjInfo_t settings, int count) {
  return perform(__func__, handle, [&](const Call &call) {
    call.iterates();
    svd_settings.at(settings);
    call.require(m <= 32 && n <= 32, "it takes no side longer than 32");
    call.workspace(work, size, wanted_work(gesvdj, m, n, count));
    const auto a = call.matrices(data, m, n, lda, "A", count);
    const auto u = call.matrices(left_data, m, m, ldu, "U", count);
    const auto v = call.matrices(right_data, n, n, ldv, "V", count);
    const auto s = call.array(values, ptrdiff_t{std::min(m, n)} * count, "S");
    call.each(count, info, [=](const Moment &now, ptrdiff_t i) {
      const int result =
          singular_values('A', 'A', a(now, i), s(now) + i * std::min(m, n), u(now, i), v(now, i));
      make_adjoint(v(now, i));
      if (job != CUSOLVER_EIG_MODE_VECTOR) u(now, i).spoil(), v(now, i).spoil();
      return result;
    });
  });
}

SOLVER(EITHER(syevd_bufferSize, heevd_bufferSize), cusolverEigMode_t, cublasFillMode_t, int n,
       const T *, int, const Real<T> *, int *size) {
  return answer(__func__, handle, size, wanted_work(syevd, n, n));
}
SOLVER(EITHER(syevd, heevd), cusolverEigMode_t job, cublasFillMode_t part, int n, T *a, int lda,
       Real<T> *w, T *work, int size, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(work, size, wanted_work(syevd, n, n));
    diagonalize(call, job, part, n, a, lda, w, info, 1);
  });
}

SOLVER(EITHER(syevjBatched_bufferSize, heevjBatched_bufferSize), cusolverEigMode_t,
       cublasFillMode_t, int n, const T *, int, const Real<T> *, int *size, syevjInfo_t,
       int count) {
  return answer(__func__, handle, size, wanted_work(syevj, n, n, count));
}
SOLVER(EITHER(syevjBatched, heevjBatched), cusolverEigMode_t job, cublasFillMode_t part, int n,
       T *a, int lda, Real<T> *w, T *work, int size, int *info, syevjInfo_t settings, int count) {
  return perform(__func__, handle, [&](const Call &call) {
    eigen_settings.at(settings);
    call.workspace(work, size, wanted_work(syevj, n, n, count));
    diagonalize(call, job, part, n, a, lda, w, info, count);
  });
}

#undef EITHER
#undef PRECISION
#undef T

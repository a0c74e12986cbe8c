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

SOLVER(getrf_bufferSize, int m, int n, T *, int, int *Lwork) {
  return answer(__func__, handle, Lwork, wanted_work(getrf, m, n));
}
SOLVER(getrf, int m, int n, T *A, int lda, T *Workspace, int *devIpiv, int *devInfo) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(Workspace, wanted_work(getrf, m, n), 0);
    factor_lu<T>(call, call.matrices(A, m, n, lda, "A"), std::min(m, n), devIpiv, devInfo, 1);
  });
}
BLAS(getrfBatched, int n, T *const A[], int lda, int *P, int *info, int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    factor_lu<T>(call, call.pointed<T>(A, n, n, lda, batchSize), n, P, info, batchSize);
  });
}

SOLVER(getrs, cublasOperation_t trans, int n, int nrhs, const T *A, int lda, const int *devIpiv,
       T *B, int ldb, int *devInfo) {
  return perform(__func__, handle, [&](const Call &call) {
    solve_lu(call, trans, n, call.matrices(A, n, n, lda, "A", 1, Access::read), devIpiv,
             call.matrices(B, n, nrhs, ldb, "B"), devInfo, 1, true);
  });
}
BLAS(getrsBatched, cublasOperation_t trans, int n, int nrhs, const T *const Aarray[], int lda,
     const int *devIpiv, T *const Barray[], int ldb, int *info, int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    clear_host_info(call, info);
    solve_lu(call, trans, n, call.pointed<T>(Aarray, n, n, lda, batchSize, Access::read), devIpiv,
             call.pointed<T>(Barray, n, nrhs, ldb, batchSize), nullptr, batchSize, false);
  });
}

SOLVER(potrf_bufferSize, cublasFillMode_t, int n, T *, int, int *Lwork) {
  return answer(__func__, handle, Lwork, wanted_work(potrf, n, n));
}
SOLVER(potrf, cublasFillMode_t uplo, int n, T *A, int lda, T *Workspace, int Lwork, int *devInfo) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(Workspace, Lwork, wanted_work(potrf, n, n));
    factor_cholesky<T>(call, uplo, call.matrices(A, n, n, lda, "A"), devInfo, 1, false);
  });
}
SOLVER(potrfBatched, cublasFillMode_t uplo, int n, T *Aarray[], int lda, int *infoArray,
       int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    factor_cholesky<T>(call, uplo, call.pointed<T>(Aarray, n, n, lda, batchSize), infoArray,
                       batchSize, true);
  });
}

SOLVER(geqrf_bufferSize, int m, int n, T *, int, int *lwork) {
  return answer(__func__, handle, lwork, wanted_work(geqrf, m, n));
}
SOLVER(geqrf, int m, int n, T *A, int lda, T *TAU, T *Workspace, int Lwork, int *devInfo) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(Workspace, Lwork, wanted_work(geqrf, m, n));
    const auto a = call.matrices(A, m, n, lda, "A");
    const auto tau = call.array(TAU, std::min(m, n), "tau");
    call.each(1, devInfo, [=](const Moment &now, ptrdiff_t) { return reflect(a(now), tau(now)); });
  });
}
BLAS(geqrfBatched, int m, int n, T *const Aarray[], int lda, T *const TauArray[], int *info,
     int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    clear_host_info(call, info);
    const auto a = call.pointed<T>(Aarray, m, n, lda, batchSize);
    const auto tau = call.pointed<T>(TauArray, std::min(m, n), 1, lda, batchSize);
    const auto body = [=](const Moment &now, ptrdiff_t i) {
      return reflect(a(now, i), tau(now, i).data);
    };
    call.each(batchSize, nullptr, body, false);
  });
}

SOLVER(EITHER(orgqr_bufferSize, ungqr_bufferSize), int m, int n, int, const T *, int, const T *,
       int *lwork) {
  return answer(__func__, handle, lwork, wanted_work(orgqr, m, n));
}
SOLVER(EITHER(orgqr, ungqr), int m, int n, int k, T *A, int lda, const T *tau, T *work, int lwork,
       int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.require(m >= n && n >= k, "it needs m >= n >= k");
    call.workspace(work, lwork, wanted_work(orgqr, m, n));
    const auto a = call.matrices(A, m, n, lda, "A");
    const auto factors = call.array(tau, k, "tau", Access::read);
    call.each(1, info, [=](const Moment &now, ptrdiff_t) {
      Workspace<T> own(a(now));
      return lapack<T>(EITHER("orgqr", "ungqr"), m, n, k, a(now).data, lda, factors(now),
                       own.elements.data(), own.count);
    });
  });
}

SOLVER(gesvd_bufferSize, int m, int n, int *lwork) {
  return answer(__func__, handle, lwork, wanted_work(gesvd, m, n));
}
SOLVER(gesvd, signed char jobu, signed char jobvt, int m, int n, T *A, int lda, Real<T> *S, T *U,
       int ldu, T *VT, int ldvt, T *work, int lwork, Real<T> *, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.iterates();
    call.require(m >= n, "it needs m >= n");
    call.require(jobu != 'O' && jobvt != 'O', "overwriting A with vectors is not simulated");
    call.workspace(work, lwork, wanted_work(gesvd, m, n));
    const auto a = call.matrices(A, m, n, lda, "A");
    const auto u = call.matrices(U, m, jobu == 'N' ? 0 : jobu == 'S' ? n : m, ldu, "U");
    const auto vt = call.matrices(VT, n, jobvt == 'N' ? 0 : n, ldvt, "VT");
    const auto s = call.array(S, n, "S");
    call.each(1, info, [=](const Moment &now, ptrdiff_t) {
      return singular_values(jobu, jobvt, a(now), s(now), u(now), vt(now));
    });
  });
}

SOLVER(gesvdjBatched_bufferSize, cusolverEigMode_t, int m, int n, const T *, int, const Real<T> *,
       const T *, int, const T *, int, int *lwork, gesvdjInfo_t, int batchSize) {
  return answer(__func__, handle, lwork, wanted_work(gesvdj, m, n, batchSize));
}
// It gives V and not its adjoint, and needs room for both sets of vectors whatever the job.
SOLVER(gesvdjBatched, cusolverEigMode_t jobz, int m, int n, T *A, int lda, Real<T> *S, T *U,
       int ldu, T *V, int ldv, T *work, int lwork, int *info, gesvdjInfo_t params, int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    call.iterates();
    svd_settings.at(params);
    call.require(m <= 32 && n <= 32, "it takes no side longer than 32");
    call.workspace(work, lwork, wanted_work(gesvdj, m, n, batchSize));
    const auto a = call.matrices(A, m, n, lda, "A", batchSize);
    const auto u = call.matrices(U, m, m, ldu, "U", batchSize);
    const auto v = call.matrices(V, n, n, ldv, "V", batchSize);
    const auto s = call.array(S, ptrdiff_t{std::min(m, n)} * batchSize, "S");
    call.each(batchSize, info, [=](const Moment &now, ptrdiff_t i) {
      const int result =
          singular_values('A', 'A', a(now, i), s(now) + i * std::min(m, n), u(now, i), v(now, i));
      make_adjoint(v(now, i));
      if (jobz != CUSOLVER_EIG_MODE_VECTOR) u(now, i).spoil(), v(now, i).spoil();
      return result;
    });
  });
}

SOLVER(EITHER(syevd_bufferSize, heevd_bufferSize), cusolverEigMode_t, cublasFillMode_t, int n,
       const T *, int, const Real<T> *, int *lwork) {
  return answer(__func__, handle, lwork, wanted_work(syevd, n, n));
}
SOLVER(EITHER(syevd, heevd), cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *A, int lda,
       Real<T> *W, T *work, int lwork, int *info) {
  return perform(__func__, handle, [&](const Call &call) {
    call.workspace(work, lwork, wanted_work(syevd, n, n));
    diagonalize(call, jobz, uplo, n, A, lda, W, info, 1);
  });
}

SOLVER(EITHER(syevjBatched_bufferSize, heevjBatched_bufferSize), cusolverEigMode_t,
       cublasFillMode_t, int n, const T *, int, const Real<T> *, int *lwork, syevjInfo_t,
       int batchSize) {
  return answer(__func__, handle, lwork, wanted_work(syevj, n, n, batchSize));
}
SOLVER(EITHER(syevjBatched, heevjBatched), cusolverEigMode_t jobz, cublasFillMode_t uplo, int n,
       T *A, int lda, Real<T> *W, T *work, int lwork, int *info, syevjInfo_t params,
       int batchSize) {
  return perform(__func__, handle, [&](const Call &call) {
    eigen_settings.at(params);
    call.workspace(work, lwork, wanted_work(syevj, n, n, batchSize));
    diagonalize(call, jobz, uplo, n, A, lda, W, info, batchSize);
  });
}

#undef EITHER
#undef PRECISION
#undef T

// The stand-in for cuSOLVER's dense routines, and for cuBLAS's batched factorizations.
#include <cusolverDn.h>

#include "../driver/call.h"
#include "../driver/capture.h"
#include "../driver/memory.h"
#include "factorizations.h"

namespace simulator {

Stream &stream_of(cublasHandle_t handle);  // cublas.cpp

namespace {

struct Session {
  uint64_t context_id;
  CUstream stream;
};

auto &sessions =
    *new HandleTable<cusolverDnHandle_t, Session>("handle", CUSOLVER_STATUS_NOT_INITIALIZED);
auto &svd_settings = *new HandleTable<gesvdjInfo_t, int>("settings", CUSOLVER_STATUS_INVALID_VALUE);
auto &eigen_settings =
    *new HandleTable<syevjInfo_t, int>("settings", CUSOLVER_STATUS_INVALID_VALUE);

Stream &stream_of(cusolverDnHandle_t handle) {
  const Session &session = sessions.at(handle);
  if (session.context_id != current_context().id) {
    fail(CUSOLVER_STATUS_EXECUTION_FAILED, "the handle belongs to a context that is not current");
  }
  return current_stream(session.stream);
}
using simulator::stream_of;

// Each routine asks for another amount, so that one's answer does not serve the next.
enum Routine { getrf = 1, potrf, geqrf, orgqr, gesvd, gesvdj, syevd, syevj };
int wanted_work(Routine routine, int m, int n, int count = 1) { return count * (routine + m + n); }

// One call. Its arrays are checked now, and each gives its memory when the work runs.
class Call {
 public:
  Call(const char *name, Stream &stream, Status invalid)
      : name_(name), stream_(stream), invalid_(invalid) {}

  void require(bool condition, const char *complaint) const {
    if (!condition) fail(invalid_, "%s", complaint);
  }

  template <class T>
  auto array(const T *data, ptrdiff_t count, const char *noun,
             Access access = Access::write) const {
    require(count >= 0, "a size is negative");
    if (address_of(data) % sizeof(T) != 0) fail(invalid_, "%s is not aligned for its type", noun);
    const Span span = count == 0
                          ? Span{}
                          : find_span(address_of(data), static_cast<size_t>(count) * sizeof(T),
                                      noun, invalid_, &current_context());
    return [=](const Moment &moment) {
      return span.allocation ? reinterpret_cast<T *>(use(span, access, moment)) : nullptr;
    };
  }

  template <class T>
  auto matrices(const T *data, int rows, int columns, int leading, const char *noun, int count = 1,
                Access access = Access::write) const {
    check_sizes(rows, columns, leading);
    const auto all =
        array(data, std::max<ptrdiff_t>((ptrdiff_t{count} * columns - 1) * leading + rows, 0), noun,
              access);
    return [=](const Moment &moment, ptrdiff_t i = 0) {
      return Matrix<T>{all(moment) + i * columns * leading, rows, columns, leading};
    };
  }

  // The pointers are in device memory, so they are checked only when the work runs.
  template <class T>
  auto pointed(const T *const *pointers, int rows, int columns, int leading, int count,
               Access access = Access::write) const {
    check_sizes(rows, columns, leading);
    const auto all = array(pointers, count, "an array of pointers", Access::read);
    // A free that is queued behind this work has made its allocation unknown by then.
    const std::shared_ptr<Allocation> home = find_allocation(address_of(pointers));
    const size_t bytes = sizeof(T) * static_cast<size_t>((columns - 1) * leading + rows);
    return [=](const Moment &moment, ptrdiff_t i) {
      const CUdeviceptr address = address_of(all(moment)[i]);
      if (address % sizeof(T) != 0)
        fail(CUDA_ERROR_MISALIGNED_ADDRESS, "matrix %td is misaligned", i);
      const bool beside = address >= home->address && address + bytes <= home->address + home->size;
      const Span span =
          beside ? Span{home, address - home->address, bytes}
                 : find_span(address, bytes, "a matrix of the batch", CUDA_ERROR_ILLEGAL_ADDRESS);
      return Matrix<T>{reinterpret_cast<T *>(use(span, access, moment)), rows, columns, leading};
    };
  }

  template <class T>
  void workspace(T *work, int given, int wanted) const {
    require(given >= wanted, "the workspace is smaller than bufferSize asked for");
    const auto all = array(work, given, "the workspace");
    enqueue(stream_, name_, [=](const Moment &moment) {
      fill_with_garbage(all(moment), static_cast<size_t>(given) * sizeof(T));
    });
  }

  void iterates() const { refuse_if_capturing(stream_, "the routine may wait for the device"); }

  // The body gives each matrix's info. With `infos` that goes to device memory.
  template <class Body>
  void each(int count, int *infos, const Body &body, bool has_infos = true) const {
    const auto all = array(infos, has_infos ? count : 0, "info");
    enqueue(stream_, name_, [=](const Moment &moment) {
      int *results = all(moment);
      for (ptrdiff_t i = 0; i < count; ++i) {
        const int info = body(moment, i);
        if (results != nullptr) results[i] = info;
      }
    });
  }

 private:
  void check_sizes(int rows, int columns, int leading) const {
    require(rows >= 0 && columns >= 0, "a size is negative");
    require(leading >= std::max(rows, 1), "a leading dimension is less than the rows");
  }

  const char *name_;
  Stream &stream_;
  Status invalid_;
};

template <class Body>
cusolverStatus_t solver_call(const char *name, const Body &body) {
  return library_call(name, CUSOLVER_STATUS_EXECUTION_FAILED, body);
}

template <class Body>
cusolverStatus_t perform(const char *name, cusolverDnHandle_t handle, const Body &body) {
  return solver_call(name,
                     [&] { body(Call(name, stream_of(handle), CUSOLVER_STATUS_INVALID_VALUE)); });
}

template <class Body>
cublasStatus_t perform(const char *name, cublasHandle_t handle, const Body &body) {
  return library_call(name, CUBLAS_STATUS_EXECUTION_FAILED,
                      [&] { body(Call(name, stream_of(handle), CUBLAS_STATUS_INVALID_VALUE)); });
}

cusolverStatus_t answer(const char *name, cusolverDnHandle_t handle, int *size, int wanted) {
  return perform(name, handle,
                 [&](const Call &) { required(size, CUSOLVER_STATUS_INVALID_VALUE) = wanted; });
}

void clear_host_info(const Call &call, int *info) {
  call.require(info != nullptr && !find_allocation(address_of(info)), "info must be host memory");
  *info = 0;
}

template <class T, class Matrices>
void factor_lu(const Call &call, Matrices a, int shorter, int *pivots, int *info, int count) {
  const auto all = call.array(pivots, ptrdiff_t{shorter} * count, "the pivots");
  call.each(count, info, [=](const Moment &moment, ptrdiff_t i) {
    const Matrix<T> one = a(moment, i);
    return lapack<T>("getrf", one.rows, one.columns, one.data, one.leading,
                     all(moment) + i * shorter);
  });
}

template <class Matrices>
void solve_lu(const Call &call, cublasOperation_t form, int n, Matrices a, const int *pivots,
              Matrices b, int *info, int count, bool has_info) {
  call.require(form <= CUBLAS_OP_C, "bad operation");
  const auto all = call.array(pivots, ptrdiff_t{n} * count, "the pivots", Access::read);
  const auto body = [=](const Moment &moment, ptrdiff_t i) {
    substitute(form, a(moment, i), all(moment) + i * n, b(moment, i));
    return 0;
  };
  call.each(count, info, body, has_info);
}

// The batched routine uses the other triangle as workspace, and the single one leaves it.
template <class T, class Matrices>
void factor_cholesky(const Call &call, cublasFillMode_t part, Matrices a, int *info, int count,
                     bool batched) {
  call.require(part == CUBLAS_FILL_MODE_LOWER, "only the lower triangle is simulated");
  call.each(count, info, [=](const Moment &moment, ptrdiff_t i) {
    const Matrix<T> one = a(moment, i);
    if (batched) one.spoil(true);
    return lapack<T>("potrf", 'L', one.rows, one.data, one.leading);
  });
}

template <class T>
void diagonalize(const Call &call, cusolverEigMode_t job, cublasFillMode_t part, int n, T *data,
                 int leading, Real<T> *values, int *info, int count) {
  call.iterates();
  call.require(part == CUBLAS_FILL_MODE_LOWER, "only the lower triangle is simulated");
  const auto a = call.matrices(data, n, n, leading, "A", count);
  const auto w = call.array(values, ptrdiff_t{n} * count, "W");
  call.each(count, info, [=](const Moment &moment, ptrdiff_t i) {
    return eigenvalues(job == CUSOLVER_EIG_MODE_VECTOR, a(moment, i), w(moment) + i * n);
  });
}

}  // namespace
}  // namespace simulator

using namespace simulator;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
  return library_call(__func__, CUSOLVER_STATUS_NOT_INITIALIZED, [&] {
    required(handle) = sessions.add({current_context().id, nullptr});
  });
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return solver_call(__func__, [&] { sessions.remove(handle); });
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId) {
  return solver_call(__func__, [&] {
    current_stream(streamId);
    sessions.at(handle).stream = streamId;
  });
}

cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t *info) {
  return solver_call(__func__, [&] { required(info) = svd_settings.add(0); });
}

cusolverStatus_t cusolverDnCreateSyevjInfo(syevjInfo_t *info) {
  return solver_call(__func__, [&] { required(info) = eigen_settings.add(0); });
}

cusolverStatus_t cusolverGetProperty(libraryPropertyType type, int *value) {
  const int parts[] = {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH};
  if (value == nullptr || type > PATCH_LEVEL) return CUSOLVER_STATUS_INVALID_VALUE;
  *value = parts[type];
  return CUSOLVER_STATUS_SUCCESS;
}

#define PRECISION S
#define T float
#include "cusolver_typed.inc"
#define PRECISION D
#define T double
#include "cusolver_typed.inc"
#define IS_COMPLEX
#define PRECISION C
#define T cuComplex
#include "cusolver_typed.inc"
#define PRECISION Z
#define T cuDoubleComplex
#include "cusolver_typed.inc"

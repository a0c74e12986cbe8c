// The stand-in for cuBLAS: matrix products, in column-major order.
#include <cublas_v2.h>

#include <algorithm>
#include <complex>
#include <optional>
#include <vector>

#include "../driver/call.h"
#include "../driver/capture.h"
#include "../driver/graph.h"
#include "../driver/memory.h"
#include "../garbage.h"
#include "precision.h"

namespace simulator {
namespace {

struct Session {
  uint64_t context_id;
  CUstream stream;
  Span workspace;
};

auto &sessions = *new HandleTable<cublasHandle_t, Session>("handle", CUBLAS_STATUS_NOT_INITIALIZED);

// A batch of matrices, as the caller describes it.
struct Operand {
  const void *data;
  cublasOperation_t operation;
  int64_t leading;
  int64_t stride;
};

struct Product {
  int64_t m, n, k, batches;
  const void *alpha, *beta;
  Operand a, b, c;
  Format inputs = as_given;  // what the compute type rounds A and B to
};

template <class Body>
cublasStatus_t blas_call(const char *name, const Body &body) {
  return library_call(name, CUBLAS_STATUS_EXECUTION_FAILED, body);
}

Session &current_session(cublasHandle_t handle) {
  Session &session = sessions.at(handle);
  if (session.context_id != current_context().id) {
    fail(CUBLAS_STATUS_EXECUTION_FAILED, "the handle belongs to a context that is not current");
  }
  return session;
}

// Checks an operand that has the given rows and columns after its operation.
Span locate(const Operand &operand, int64_t rows, int64_t columns, int64_t batches,
            size_t element_bytes, const char *noun) {
  if (operand.operation > CUBLAS_OP_C) fail(CUBLAS_STATUS_INVALID_VALUE, "%s: bad operation", noun);
  if (operand.operation != CUBLAS_OP_N) std::swap(rows, columns);
  if (operand.leading < std::max<int64_t>(rows, 1)) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "%s has %td rows but a leading dimension of %td", noun, rows,
         operand.leading);
  }
  if (rows == 0 || columns == 0 || batches == 0) return {};
  if (operand.stride < 0) fail(CUBLAS_STATUS_INVALID_VALUE, "%s has a negative batch stride", noun);
  if (address_of(operand.data) % element_bytes != 0) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "%s is not aligned for its type", noun);
  }
  const int64_t extent = (batches - 1) * operand.stride + (columns - 1) * operand.leading + rows;
  return find_span(address_of(operand.data), static_cast<size_t>(extent) * element_bytes, noun,
                   CUBLAS_STATUS_EXECUTION_FAILED, &current_context());
}

double conjugate(double value) { return value; }
std::complex<double> conjugate(std::complex<double> value) { return std::conj(value); }

template <class Wide, class T>
Wide element(const T *data, const Operand &operand, Format format, int64_t batch, int64_t row,
             int64_t column) {
  if (operand.operation != CUBLAS_OP_N) std::swap(row, column);
  const Wide value = rounded(
      static_cast<Wide>(data[batch * operand.stride + column * operand.leading + row]), format);
  return operand.operation == CUBLAS_OP_C ? conjugate(value) : value;
}

// Reads B as it goes, so that a result that overlaps it comes out wrong. As in BLAS, a factor of
// zero keeps its matrices from being read.
template <class Input, class T, class Factor>
void multiply(const Product &product, Factor alpha, const Input *a, const Input *b, Factor beta,
              T *c) {
  using Wide = std::conditional_t<std::is_floating_point_v<Factor>, double, std::complex<double>>;
  const int64_t m = product.m;
  std::vector<Wide> packed(static_cast<size_t>(m * product.k));
  std::vector<Wide> sums(static_cast<size_t>(m));
  for (int64_t batch = 0; batch < product.batches; ++batch) {
    for (int64_t i = 0; i < m * product.k; ++i) {
      packed.data()[i] = element<Wide>(a, product.a, product.inputs, batch, i % m, i / m);
    }
    for (int64_t column = 0; column < product.n; ++column) {
      std::fill(sums.begin(), sums.end(), Wide());
      for (int64_t inner = 0; alpha != Factor() && inner < product.k; ++inner) {
        const Wide factor = element<Wide>(b, product.b, product.inputs, batch, inner, column);
        const Wide *left = packed.data() + inner * m;
        for (size_t row = 0; row < sums.size(); ++row) sums[row] += left[row] * factor;
      }
      T *result = c + batch * product.c.stride + column * product.c.leading;
      for (size_t row = 0; row < sums.size(); ++row) {
        const Wide kept = beta == Factor() ? Wide() : Wide(beta) * Wide(result[row]);
        result[row] = static_cast<T>(Wide(alpha) * sums[row] + kept);
      }
    }
  }
}

template <class T>
T *elements(const Span &span, Access access, const Moment &moment) {
  return span.allocation != nullptr ? reinterpret_cast<T *>(use(span, access, moment)) : nullptr;
}

template <class Input, class T = Input, class Factor = T>
void enqueue_product(const char *name, cublasHandle_t handle, const Product &product) {
  const Session &session = current_session(handle);
  if (std::min({product.m, product.n, product.k, product.batches}) < 0) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "a size is negative");
  }
  const Span a = locate(product.a, product.m, product.k, product.batches, sizeof(Input), "A");
  const Span b = locate(product.b, product.k, product.n, product.batches, sizeof(Input), "B");
  const Span c = locate(product.c, product.m, product.n, product.batches, sizeof(T), "C");
  if (c.allocation == nullptr) return;
  if (product.batches > 1 && product.c.stride < product.m) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "the matrices of C overlap each other");
  }
  if (product.k > 0 && (product.c.data == product.a.data || product.c.data == product.b.data)) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "C is also an input");
  }
  const Factor alpha =
      required(static_cast<const Factor *>(product.alpha), CUBLAS_STATUS_INVALID_VALUE);
  const Factor beta =
      required(static_cast<const Factor *>(product.beta), CUBLAS_STATUS_INVALID_VALUE);
  const Span workspace = session.workspace;
  Stream &stream = current_stream(session.stream);
  if (stream.capture && !workspace.allocation) graphs.at(stream.capture->graph).allocates = true;
  enqueue(stream, name, [=](const Moment &moment) {
    // Scribbling on all of a workspace would cost more than most products.
    if (char *scratch = elements<char>(workspace, Access::write, moment)) {
      fill_with_garbage(scratch, std::min<size_t>(workspace.size, 4096));
    }
    multiply(product, alpha, elements<Input>(a, Access::read, moment),
             elements<Input>(b, Access::read, moment), beta, elements<T>(c, Access::write, moment));
  });
}

cublasStatus_t gemm(const char *name, cublasHandle_t handle, cudaDataType type,
                    const Product &product) {
  return blas_call(name, [&] {
    switch (type) {
      case CUDA_R_32F: return enqueue_product<float>(name, handle, product);
      case CUDA_R_64F: return enqueue_product<double>(name, handle, product);
      case CUDA_C_32F: return enqueue_product<std::complex<float>>(name, handle, product);
      case CUDA_C_64F: return enqueue_product<std::complex<double>>(name, handle, product);
      default:
        fail(CUBLAS_STATUS_NOT_SUPPORTED, "type %d is not simulated", static_cast<int>(type));
    }
  });
}

// The rounding that a compute type applies to singles, if it takes them.
std::optional<Format> single_format(cublasComputeType_t compute) {
  switch (compute) {
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC: return as_given;
    case CUBLAS_COMPUTE_32F_FAST_16F: return f16_format;
    case CUBLAS_COMPUTE_32F_FAST_16BF: return bf16_format;
    case CUBLAS_COMPUTE_32F_FAST_TF32: return tf32_format;
    default: return std::nullopt;
  }
}

template <class Half>
cublasStatus_t gemm_of_halves(const char *name, cublasHandle_t handle, bool gives_singles,
                              const Product &product) {
  return blas_call(name, [&] {
    (gives_singles ? enqueue_product<Half, float>
                   : enqueue_product<Half, Half, float>)(name, handle, product);
  });
}

cublasStatus_t gemm_of_types(const char *name, cublasHandle_t handle, cudaDataType a,
                             cudaDataType b, cudaDataType c, cublasComputeType_t compute,
                             Product product) {
  const std::optional<Format> format = single_format(compute);
  const bool wide = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
  if (a == b && (a == CUDA_R_16F || a == CUDA_R_16BF) && (c == a || c == CUDA_R_32F) &&
      (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC)) {
    return (a == CUDA_R_16F ? gemm_of_halves<F16> : gemm_of_halves<Bf16>)(name, handle, c != a,
                                                                          product);
  }
  if (a == c && b == c && (c == CUDA_R_64F || c == CUDA_C_64F ? wide : format.has_value())) {
    product.inputs = format.value_or(as_given);
    return gemm(name, handle, c, product);
  }
  return blas_call(name, [] {
    fail(CUBLAS_STATUS_NOT_SUPPORTED,
         "these types and this compute type are not simulated together");
  });
}

}  // namespace

Stream &stream_of(cublasHandle_t handle) { return current_stream(current_session(handle).stream); }

}  // namespace simulator

using namespace simulator;

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
  return library_call(__func__, CUBLAS_STATUS_NOT_INITIALIZED, [&] {
    cublasHandle_t &created = required(handle, CUBLAS_STATUS_INVALID_VALUE);
    created = sessions.add({current_context().id, nullptr, {}});
  });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return blas_call(__func__, [&] {
    current_session(handle);
    sessions.remove(handle);
  });
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int *version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
  const int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  if (value == nullptr || type > PATCH_LEVEL) return CUBLAS_STATUS_INVALID_VALUE;
  *value = parts[type];
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
  return blas_call(__func__, [&] {
    Session &session = current_session(handle);
    current_stream(streamId);
    session.stream = streamId;
    session.workspace = {};
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return blas_call(__func__, [&] {
    sessions.at(handle);
    const int base = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    if (base != CUBLAS_DEFAULT_MATH && base != CUBLAS_PEDANTIC_MATH) {
      fail(CUBLAS_STATUS_NOT_SUPPORTED, "reduced precision is not simulated");
    }
  });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace,
                                  size_t workspaceSizeInBytes) {
  return blas_call(__func__, [&] {
    Session &session = current_session(handle);
    if (address_of(workspace) % 256 != 0) {
      fail(CUBLAS_STATUS_INVALID_VALUE, "the workspace is not aligned to 256 bytes");
    }
    session.workspace =
        workspaceSizeInBytes == 0
            ? Span{}
            : find_span(address_of(workspace), workspaceSizeInBytes, "the workspace",
                        CUBLAS_STATUS_INVALID_VALUE, &current_context());
  });
}

const char *cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "the library was not initialized";
    case CUBLAS_STATUS_INVALID_VALUE: return "an unsupported value or parameter was passed";
    case CUBLAS_STATUS_EXECUTION_FAILED: return "the function failed to launch on the GPU";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "the requested functionality is not supported";
    default: return "an internal operation failed";
  }
}

// The typed entry points differ only in their element and index types.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_GEMM(single, batched, T, type, Index)                                               \
  cublasStatus_t batched(                                                                          \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Index m, Index n, \
      Index k, const T *alpha, const T *A, Index lda, long long strideA, const T *B, Index ldb,    \
      long long strideB, const T *beta, T *C, Index ldc, long long strideC, Index batchCount) {    \
    const Operand a{A, transa, lda, strideA}, b{B, transb, ldb, strideB};                          \
    const Operand c{C, CUBLAS_OP_N, ldc, strideC};                                                 \
    return gemm(__func__, handle, type, {m, n, k, batchCount, alpha, beta, a, b, c});              \
  }                                                                                                \
  cublasStatus_t single(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                        Index m, Index n, Index k, const T *alpha, const T *A, Index lda,          \
                        const T *B, Index ldb, const T *beta, T *C, Index ldc) {                   \
    const Operand a{A, transa, lda, 0}, b{B, transb, ldb, 0}, c{C, CUBLAS_OP_N, ldc, 0};           \
    return gemm(__func__, handle, type, {m, n, k, 1, alpha, beta, a, b, c});                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_GEMM(cublasSgemm, cublasSgemmStridedBatched, float, CUDA_R_32F, int)
DEFINE_GEMM(cublasDgemm, cublasDgemmStridedBatched, double, CUDA_R_64F, int)
DEFINE_GEMM(cublasCgemm, cublasCgemmStridedBatched, cuComplex, CUDA_C_32F, int)
DEFINE_GEMM(cublasZgemm, cublasZgemmStridedBatched, cuDoubleComplex, CUDA_C_64F, int)
DEFINE_GEMM(cublasSgemm_64, cublasSgemmStridedBatched_64, float, CUDA_R_32F, int64_t)
DEFINE_GEMM(cublasDgemm_64, cublasDgemmStridedBatched_64, double, CUDA_R_64F, int64_t)
DEFINE_GEMM(cublasCgemm_64, cublasCgemmStridedBatched_64, cuComplex, CUDA_C_32F, int64_t)
DEFINE_GEMM(cublasZgemm_64, cublasZgemmStridedBatched_64, cuDoubleComplex, CUDA_C_64F, int64_t)

#define DEFINE_GEMM_EX(single, batched, Index)                                                     \
  cublasStatus_t batched(                                                                          \
      cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Index m, Index n, \
      Index k, const void *alpha, const void *A, cudaDataType Atype, Index lda, long long strideA, \
      const void *B, cudaDataType Btype, Index ldb, long long strideB, const void *beta, void *C,  \
      cudaDataType Ctype, Index ldc, long long strideC, Index batchCount,                          \
      cublasComputeType_t computeType, cublasGemmAlgo_t /*algo*/) {                                \
    const Operand a{A, transa, lda, strideA}, b{B, transb, ldb, strideB};                          \
    const Operand c{C, CUBLAS_OP_N, ldc, strideC};                                                 \
    return gemm_of_types(__func__, handle, Atype, Btype, Ctype, computeType,                       \
                         {m, n, k, batchCount, alpha, beta, a, b, c});                             \
  }                                                                                                \
  cublasStatus_t single(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                        Index m, Index n, Index k, const void *alpha, const void *A,               \
                        cudaDataType Atype, Index lda, const void *B, cudaDataType Btype,          \
                        Index ldb, const void *beta, void *C, cudaDataType Ctype, Index ldc,       \
                        cublasComputeType_t computeType, cublasGemmAlgo_t /*algo*/) {              \
    const Operand a{A, transa, lda, 0}, b{B, transb, ldb, 0}, c{C, CUBLAS_OP_N, ldc, 0};           \
    return gemm_of_types(__func__, handle, Atype, Btype, Ctype, computeType,                       \
                         {m, n, k, 1, alpha, beta, a, b, c});                                      \
  }

DEFINE_GEMM_EX(cublasGemmEx, cublasGemmStridedBatchedEx, int)
DEFINE_GEMM_EX(cublasGemmEx_64, cublasGemmStridedBatchedEx_64, int64_t)

/* Matrix products, by cuBLAS. */
#include <cublas_v2.h>

#include "core/array.h"
#include "core/dtype.h"
#include "core/graph.h"
#include "core/shape.h"
#include "exec/cuda/memory.h"
#include "exec/cuda/stages.h"

/* clang-format off */
#define CUBLAS_FUNCTIONS(X)                                                                       \
  X(cublasCreate) X(cublasSetStream) X(cublasSetWorkspace) X(cublasGetStatusString)               \
  X(cublasGemmEx_64) X(cublasGemmStridedBatchedEx_64)
/* clang-format on */

/* Some of cuBLAS's kernels put the batch on a grid axis that ends at 65535. A multiple of 256 keeps
 * each part of a longer batch as well aligned as the first. */
enum { MAX_BATCH = 255 * 256 };

static struct {
  CUBLAS_FUNCTIONS(MCI_FUNCTION_POINTER)
  mci_problem problem;
} cublas;

static void load(void) {
#define SYMBOL(name) MCI_SYMBOL(cublas, name)
  static const mci_symbol symbols[] = {CUBLAS_FUNCTIONS(SYMBOL)};
#undef SYMBOL
  mci_load_toolkit_library("cuBLAS", "libcublas", CUBLAS_VER_MAJOR, symbols, MCI_LENGTH(symbols),
                           &cublas.problem);
}

static mc_status check(cublasStatus_t result, const char *call) {
  if (result == CUBLAS_STATUS_SUCCESS) return MC_OK;
  const mc_status status = result == CUBLAS_STATUS_ALLOC_FAILED ? MC_ERROR_MEMORY : MC_ERROR_DEVICE;
  return mci_fail(status, "%s: %s (cuBLAS error %d)", call, cublas.cublasGetStatusString(result),
                  (int)result);
}

#define CUBLAS(name, ...) check(cublas.name(__VA_ARGS__), #name)

static mc_status create_handle(mci_cuda_device *device) {
  cublasHandle_t handle;
  cublasStatus_t result = cublas.cublasCreate(&handle);
  /* Having no room for its workspace or kernels shows as either. */
  if (result == CUBLAS_STATUS_ALLOC_FAILED || result == CUBLAS_STATUS_NOT_INITIALIZED) {
    mci_cuda_reclaim(device);
    result = cublas.cublasCreate(&handle);
  }
  MCI_TRY(check(result, "cublasCreate"));
  device->blas.handle = handle;
  return MC_OK;
}

mc_status mci_cuda_load_matmul(mci_device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  if (cublas.problem.text[0]) return mci_fail(MC_ERROR_UNAVAILABLE, "%s", cublas.problem.text);

  mci_cuda_device *owner = mci_cuda_device_of(device);
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter(owner, &visit));
  pthread_mutex_lock(&owner->blas.lock);
  const mc_status status = owner->blas.handle ? MC_OK : create_handle(owner);
  pthread_mutex_unlock(&owner->blas.lock);
  return mci_cuda_leave(visit, status);
}

static cudaDataType data_type(mc_dtype dtype) {
  switch (dtype) {
    case MC_F32: return CUDA_R_32F;
    case MC_F64: return CUDA_R_64F;
    case MC_C64: return CUDA_C_32F;
    default: return CUDA_C_64F;
  }
}

/* Multiplies `count` pairs. cuBLAS is column-major, so it sees each matrix as its transpose, and
 * the transpose of left * right is right' * left'. */
static mc_status multiply(cublasHandle_t handle, const mci_matmul *matmul,
                          char *const first[MCI_MATRICES], const int64_t stride[MCI_MATRICES],
                          int64_t count) {
  /* A complex number starts with its real part, so these serve for real dtypes too. */
  static const cuComplex single_factors[] = {{1, 0}, {0, 0}};
  static const cuDoubleComplex double_factors[] = {{1, 0}, {0, 0}};
  const bool single = mci_real_dtype(matmul->dtype) == MC_F32;
  const void *one = single ? (const void *)&single_factors[0] : &double_factors[0];
  const void *zero = single ? (const void *)&single_factors[1] : &double_factors[1];
  /* TF32 would take another compute type, or a math mode that the handle is never given. */
  const cublasComputeType_t compute = single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
  const cudaDataType type = data_type(matmul->dtype);
  const cublasOperation_t left = matmul->transposed[MCI_LEFT] ? CUBLAS_OP_T : CUBLAS_OP_N;
  const cublasOperation_t right = matmul->transposed[MCI_RIGHT] ? CUBLAS_OP_T : CUBLAS_OP_N;
  const int64_t *leading = matmul->leading;

  if (count == 1) {
    return CUBLAS(cublasGemmEx_64, handle, right, left, matmul->n, matmul->m, matmul->k, one,
                  first[MCI_RIGHT], type, leading[MCI_RIGHT], first[MCI_LEFT], type,
                  leading[MCI_LEFT], zero, first[MCI_PRODUCT], type, leading[MCI_PRODUCT], compute,
                  CUBLAS_GEMM_DEFAULT);
  }
  return CUBLAS(cublasGemmStridedBatchedEx_64, handle, right, left, matmul->n, matmul->m, matmul->k,
                one, first[MCI_RIGHT], type, leading[MCI_RIGHT], stride[MCI_RIGHT], first[MCI_LEFT],
                type, leading[MCI_LEFT], stride[MCI_LEFT], zero, first[MCI_PRODUCT], type,
                leading[MCI_PRODUCT], stride[MCI_PRODUCT], count, compute, CUBLAS_GEMM_DEFAULT);
}

/* Steps to the next call's place in the batch; false after the last. */
static bool advance(const mci_matmul *matmul, int strided_axis, int64_t *index) {
  for (int axis = matmul->batch_rank - 1; axis >= 0; axis--) {
    index[axis] += axis == strided_axis ? MAX_BATCH : 1;
    if (index[axis] < matmul->batch[axis].size) return true;
    index[axis] = 0;
  }
  return false;
}

/* cuBLAS takes one batch axis. Giving it the longest makes the fewest calls. */
static mc_status multiply_batches(cublasHandle_t handle, const mci_matmul *matmul,
                                  void *const matrices[MCI_MATRICES]) {
  int longest = 0;
  for (int axis = 1; axis < matmul->batch_rank; axis++) {
    if (matmul->batch[axis].size > matmul->batch[longest].size) longest = axis;
  }
  const int64_t size = matmul->batch_rank ? matmul->batch[longest].size : 1;
  int64_t index[MC_MAX_RANK] = {0};
  do {
    char *first[MCI_MATRICES];
    for (int matrix = 0; matrix < MCI_MATRICES; matrix++) {
      int64_t offset = 0;
      for (int axis = 0; axis < matmul->batch_rank; axis++) {
        offset += index[axis] * matmul->batch[axis].stride[matrix];
      }
      first[matrix] = (char *)matrices[matrix] + offset * mci_dtype_bytes(matmul->dtype);
    }
    MCI_TRY(multiply(handle, matmul, first, matmul->batch[longest].stride,
                     mci_min(size - index[longest], MAX_BATCH)));
  } while (advance(matmul, longest, index));
  return MC_OK;
}

/* Left to itself in a capture, cuBLAS allocates in nodes of the graph, which then cannot be cloned,
 * nested or instantiated twice. That still serves if there is no room for this. The sizes are
 * cuBLAS's own, so that it picks the same kernels as it does outside a graph. */
static mc_status lend_workspace(const mci_queue *queue, cublasHandle_t handle) {
  const size_t bytes = (size_t)(mci_cuda_device_of(queue->device)->capability >= 90 ? 32 : 4) << 20;
  char *workspace;
  if (mci_graph_space(queue, MCI_MATMUL_SPACE, bytes, &workspace) != MC_OK) return MC_OK;
  return CUBLAS(cublasSetWorkspace, handle, workspace, bytes);
}

mc_status mci_cuda_matmul(const mci_executor *executor, const mci_matmul *matmul,
                          void *const matrices[MCI_MATRICES]) {
  mci_cuda_device *device = mci_cuda_device_of(executor->queue.device);
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_queue(&executor->queue, &visit));
  pthread_mutex_lock(&device->blas.lock);
  cublasHandle_t handle = device->blas.handle;
  mc_status status = CUBLAS(cublasSetStream, handle, executor->queue.stream);
  if (status == MC_OK && executor->queue.graph) status = lend_workspace(&executor->queue, handle);
  if (status == MC_OK) status = multiply_batches(handle, matmul, matrices);
  /* The caller may destroy its stream once the run returns. This also drops the workspace. */
  cublas.cublasSetStream(handle, device->base.own.stream);
  pthread_mutex_unlock(&device->blas.lock);
  return mci_cuda_leave(visit, status);
}

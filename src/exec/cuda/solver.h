/* cuSOLVER and cuBLAS's batched factorizations, as a library for exec/decomposition.h. */
#ifndef MATC_EXEC_CUDA_SOLVER_H
#define MATC_EXEC_CUDA_SOLVER_H

#include "exec/cuda/context.h"
#include "exec/decomposition.h"

/* A work's context. The calls need the device's context current, and its solver's lock. */
typedef struct {
  const mci_executor *executor;
  mci_cuda_device *device;
  mci_resource *kernel; /* kernels/cuda/decomposition.h */
  char *work;
  int work_count;
  int *spare_info; /* for calls that can only complain of their arguments */
} mci_solver_context;

extern const mci_matrix_library mci_cusolver;

/* Opens the libraries, makes the device's handles, and says how many elements of work a job needs.
 */
mc_status mci_prepare_solver(mci_cuda_device *device, const mci_matrix_job *job, int *work_count);
mc_status mci_set_solver_stream(mci_cuda_device *device, CUstream stream);

/* matmul.c. Giving the handle back follows a success, and returns `status`. */
mc_status mci_take_blas(const mci_queue *queue, struct cublasContext **handle);
mc_status mci_give_back_blas(const mci_queue *queue, mc_status status);
mc_status mci_check_blas(int result, const char *call);

#endif

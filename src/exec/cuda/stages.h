/* The members of mci_cuda_backend. mci_backend says what they do. */
#ifndef MATC_EXEC_CUDA_STAGES_H
#define MATC_EXEC_CUDA_STAGES_H

#include "exec/backend.h"

mc_status mci_cuda_load_kernel(mci_device *device, const char *source, mci_resource **kernel);
mc_status mci_cuda_launch(const mci_executor *executor, mci_resource *kernel,
                          const mci_launch *launch, const uint64_t *arguments,
                          size_t argument_count);

mc_status mci_cuda_plan_fft(mci_device *device, const mci_fft *fft, mci_fft_plan **plan);
mc_status mci_cuda_fft(const mci_executor *executor, mci_fft_plan *plan, void *input, void *output,
                       void *scratch);

mc_status mci_cuda_load_matmul(mci_device *device);
mc_status mci_cuda_matmul(const mci_executor *executor, const mci_matmul *matmul,
                          const mci_matmul_arguments *arguments);

bool mci_cuda_is_profiled(void);
void mci_cuda_begin_range(const char *name);
void mci_cuda_end_range(void);

#endif

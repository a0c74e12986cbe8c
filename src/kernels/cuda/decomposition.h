/* A whole kernel: any step of a decomposition in any dtype, with a thread for each (i, j) of each
 * matrix. */
#ifndef MATC_KERNELS_CUDA_DECOMPOSITION_H
#define MATC_KERNELS_CUDA_DECOMPOSITION_H

#include "kernels/decomposition_steps.h"

struct matrix_orders {
  mci_matrix_step step;
  mci_matrix_job job;
};

extern "C" __global__ void matc_kernel(const void *input, void *output, char *scratch, u64 address,
                                       const matrix_orders orders) {
  const mci_matrix_job &job = orders.job;
  const i64 width = orders.step.width, each = orders.step.height * width;
  const i64 index = (i64)blockIdx.x * blockDim.x + threadIdx.x, slot = index / each;
  if (slot >= job.count) return;
  const u32 within = (u32)(index - slot * each);
  const i64 i = within / (u32)width, j = within % (u32)width;
  const matrix_view at = {&job, &orders.step,     input,         output,         scratch,
                          slot, job.first + slot, (int)job.wide, (int)job.parts, address};
  switch (orders.step.kind) {
#define CASE(name) \
  case mci_step_##name: return name(&at, i, j);
    MCI_MATRIX_STEPS(CASE)
#undef CASE
  }
}

#endif

/* From a contraction's modes and strides to a batch of GEMMs, and what that costs. */
#ifndef MATC_JIT_GEMM_H
#define MATC_JIT_GEMM_H

#include "jit/target.h"

typedef struct {
  int64_t size;
  int64_t stride[MCI_MATRICES]; /* 0 in a matrix that lacks it */
  bool summed;
} mci_gemm_mode;

typedef struct {
  int count;
  mci_gemm_mode items[2 * MC_MAX_RANK];
} mci_gemm_modes;

/* Fills in the sizes and strides of the cheapest batch, and gives its cost in multiply-adds. That
 * is infinite if BLAS cannot take the strides. */
double mci_describe_gemm(const mci_gemm_modes *given, mci_dialect dialect, mci_matmul *matmul);

/* Of a kernel that lays out so many elements anew, and of the part of that which is not its launch.
 */
double mci_copy_cost(mci_dialect dialect, int64_t elements);
double mci_traffic_cost(mci_dialect dialect, int64_t elements);

/* The costs are rough and a copy takes memory, so it must save this much. */
#define MCI_COPY_MARGIN 1.25

#endif

/* What matc is measured against: a workload done by the driver or a library, with nothing around
 * the calls. */
#ifndef BENCH_GPU_BARE_H
#define BENCH_GPU_BARE_H

#include "problem.h"

/* What the calls work on. Whatever a method does not use stays zero. */
typedef struct {
  CUdeviceptr inputs[MAX_INPUTS], result;
  mc_shape input_shape, result_shape; /* the former of the first input */
  double scale;                       /* the factor that the result still lacks */
  CUmodule module;
  CUfunction kernel;
  cufftHandle plans[2];
  int plan_count;
  CUdeviceptr spectrum;
  cublasHandle_t blas;
} bare_state;

typedef struct {
  const char *workload;
  const char *title;
  bool is_about_overhead; /* Then it is the CPU's time that counts, and not the GPU's. */
  void (*prepare)(bare_state *state);
  void (*enqueue)(void *state);
} bare_method;

/* NULL for a workload that has none. */
const bare_method *find_bare_method(const char *workload_name);

bare_state prepare_bare(const bare_method *method, const problem *task);
void release_bare(const bare_state *state);

/* The calls may use the tensors between these two. matc treats a tensor differently while it is
 * lent out, so it is never timed then. */
void borrow_tensors(bare_state *state, const problem *task);
void return_tensors(const problem *task);

#endif

/* One element of each GPU workload's result, in plain C and in 64 bits. */
#ifndef BENCH_GPU_REFERENCES_H
#define BENCH_GPU_REFERENCES_H

#include <complex.h>

#include "../workloads.h"

/* An input whose row-major elements repeat with a period. */
typedef struct {
  const float *values; /* one period; a complex element takes two */
  int64_t period, count;
  int64_t columns; /* the length of the last axis */
  mc_shape shape;
} pattern;

typedef struct {
  const char *workload;
  double complex (*element)(const pattern *inputs, int64_t index);
  int64_t samples; /* how many elements to check: a few seconds of one core's time at most */
} reference;

/* NULL if there is none. */
const reference *find_reference(const char *workload_name);

#endif

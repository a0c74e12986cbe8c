/* A workload's tensors on the device, and the check of its result.
 *
 * Gigabytes would take too long to pass to the peers, and to compute again in 64 bits. So each
 * input repeats a short random pattern, and a result is compared at samples spread over all of it.
 * The pattern's length is a prime, which no row, tile or grid divides. */
#ifndef BENCH_GPU_PROBLEM_H
#define BENCH_GPU_PROBLEM_H

#include "../arrays.h"
#include "driver.h"

typedef struct {
  const workload *work;
  mc_exec exec;
  arrays data;
  mc_tensor patterns[MAX_INPUTS]; /* on the host, like the next two */
  mc_tensor indices, expected;    /* of the samples; indices are row-major */
} problem;

/* The tensors last until the scope ends. With `tiny`, sizes shrink to what the simulator can run,
 * and every element is a sample. */
problem make_problem(const workload *work, bool tiny);

/* Writes the patterns as the inputs, and the parts `indices` and `reference`. */
bool save_problem(const problem *task, const char *folder);

/* Fills the result with NaN, so that an element which is not written shows. */
void poison_result(const problem *task);

/* The worst error of `scale` times the result at a sample, relative to the sample's size plus their
 * mean size, as in arrays.py. It is infinite if any element, sampled or not, is not finite. */
double result_error(const problem *task, double scale);

/* Lends the tensor out, until mc_data_done. */
CUdeviceptr device_address(const problem *task, mc_tensor t);

#endif

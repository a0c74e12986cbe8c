/* A workload's tensors: making them, and handing them to the Python side. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "workloads.h"

typedef struct {
  mc_tensor inputs[MAX_INPUTS], result;
  int input_count;
} arrays;

/* The next of a fixed sequence of numbers in [0, 1). */
double next_uniform(uint64_t *state);
/* Fills a tensor on the host from that sequence, scaled to the input's range. */
void fill_array(mc_tensor t, const input *range, uint64_t *state);

size_t bytes_of(mc_tensor t);

/* The same inputs on every call, and a result whose pages are mapped. They last until the scope
 * ends. No kernel runs, so the workload's first run is the process's first. With `tiny`, long axes
 * shrink to a few dozen elements. Errors are left to mc_check. */
arrays make_arrays(const workload *work, bool tiny);

/* Prints the stages and kernels that the workload would run on these arrays. */
bool explain_workload(const workload *work, const arrays *data, mc_exec exec);

/* Writes FOLDER/NAME.PART.npy. */
bool save_array(mc_tensor t, const char *folder, const char *name, const char *part);
/* Writes the parts 0, 1 and so on. */
bool save_inputs(const mc_tensor *inputs, int count, const char *folder, const char *name);
/* Writes those, and the part `result`. */
bool save_arrays(const arrays *data, const char *folder, const char *name);

#endif

/* The expressions that matc is compared on, and the inputs that they read. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <matc.h>

enum { MAX_INPUTS = 5, MAX_INPUT_RANK = 4 };
enum { RESAMPLING_RATIO = 1000 }; /* of the samples that go in to those that come out */

typedef enum { HOST, CUDA } workload_device;

typedef struct {
  int64_t sizes[MAX_INPUT_RANK]; /* up to the first zero; an input without any ends the list */
  double low, high;              /* its values are uniform between these */
} input;

typedef struct {
  const char *name; /* unique among its device's */
  mc_expr (*build)(const mc_tensor *inputs);
  workload_device device; /* that its sizes are chosen for */
  mc_dtype dtype;         /* of every input */
  input inputs[MAX_INPUTS];
} workload;

extern const workload workloads[];
extern const int workload_count;

/* NULL if there is none. */
const workload *find_workload(workload_device device, const char *name);

#endif

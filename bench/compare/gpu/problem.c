#include "problem.h"

#include <math.h>
#include <stdlib.h>

#include "references.h"

enum { PERIOD = 1000003, TINY_PERIOD = 211 };

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static int floats_in_element(mc_tensor t) { return mc_dtype_of(t) == MC_C64 ? 2 : 1; }

static void *host_address(mc_tensor t) {
  void *address = mc_data(t);
  check_matc();
  return address;
}

CUdeviceptr device_address(const problem *task, mc_tensor t) {
  const void *address = mc_device_data(task->exec, t);
  check_matc();
  return (uintptr_t)address;
}

/* Shrinking keeps equal sizes equal, and leaves the longest signals enough to resample. */
static mc_shape shape_of_input(const workload *work, int number, bool tiny) {
  const input *description = &work->inputs[number];
  mc_shape shape = {0};
  while (shape.rank < MAX_INPUT_RANK && description->sizes[shape.rank]) {
    int64_t size = description->sizes[shape.rank];
    if (tiny && size > 32) size = size > 1 << 20 ? 6 * (int64_t)RESAMPLING_RATIO : 8 + size % 43;
    shape.dim[shape.rank++] = tiny && work->inputs[0].sizes[2] ? least(size, 9) : size;
  }
  return shape;
}

static void upload_repeatedly(const problem *task, mc_tensor to, mc_tensor from) {
  const CUdeviceptr start = device_address(task, to);
  const void *values = host_address(from);
  const int64_t total = (int64_t)bytes_of(to), step = (int64_t)bytes_of(from);
  for (int64_t done = 0; done < total; done += step) {
    DRIVER(cuMemcpyHtoDAsync, start + (CUdeviceptr)done, values, (size_t)least(step, total - done),
           gpu.stream);
  }
  DRIVER(cuStreamSynchronize, gpu.stream);
  mc_data_done(from);
  mc_data_done(to);
}

/* One from each of equal stretches, at a random place in it; but both ends are among them. */
static void choose_samples(int64_t *indices, int64_t samples, int64_t count) {
  uint64_t state = 0;
  for (int64_t i = 0; i < samples; i++) {
    const int64_t first = i * count / samples, length = (i + 1) * count / samples - first;
    indices[i] = first + (int64_t)(next_uniform(&state) * (double)length);
  }
  indices[0] = 0;
  indices[samples - 1] = count - 1;
}

static void compute_samples(problem *task, bool tiny) {
  const reference *method = find_reference(task->work->name);
  if (!method) give_up(task->work->name, "references.c does not have this workload");
  pattern inputs[MAX_INPUTS];
  for (int i = 0; i < task->data.input_count; i++) {
    const mc_tensor whole = task->data.inputs[i];
    inputs[i] = (pattern){host_address(task->patterns[i]), mc_count(task->patterns[i]),
                          mc_count(whole), mc_size(whole, -1), mc_shape_of(whole)};
  }
  const int64_t count = mc_count(task->data.result);
  const int64_t samples = tiny ? count : least(count, method->samples);
  task->indices = mc_temp(mc_new(MC_I64, MC_SHAPE(samples)));
  task->expected = mc_temp(mc_new(mc_dtype_of(task->data.result), MC_SHAPE(samples)));
  int64_t *indices = host_address(task->indices);
  float *expected = host_address(task->expected);
  const int width = floats_in_element(task->expected);

  choose_samples(indices, samples, count);
#pragma omp parallel for
  for (int64_t i = 0; i < samples; i++) {
    const double complex value = method->element(inputs, indices[i]);
    expected[i * width] = (float)creal(value);
    if (width == 2) expected[i * width + 1] = (float)cimag(value);
  }
  mc_data_done(task->indices);
  mc_data_done(task->expected);
  for (int i = 0; i < task->data.input_count; i++) mc_data_done(task->patterns[i]);
}

problem make_problem(const workload *work, bool tiny) {
  problem task = {.work = work, .exec = mc_cuda(gpu.stream)};
  uint64_t state = 0;
  for (int i = 0; i < MAX_INPUTS && work->inputs[i].sizes[0]; i++) {
    const mc_tensor whole = mc_temp(mc_new(work->dtype, shape_of_input(work, i, tiny)));
    const int64_t period = least(mc_count(whole), tiny ? TINY_PERIOD : PERIOD);
    task.patterns[i] = mc_temp(mc_new(work->dtype, MC_SHAPE(period)));
    fill_array(task.patterns[i], &work->inputs[i], &state);
    upload_repeatedly(&task, whole, task.patterns[i]);
    task.data.inputs[task.data.input_count++] = whole;
  }
  const mc_expr e = work->build(task.data.inputs);
  task.data.result = mc_temp(mc_new(mc_dtype_of(e), mc_shape_of(e)));
  check_matc();
  compute_samples(&task, tiny);
  return task;
}

bool save_problem(const problem *task, const char *folder) {
  const char *name = task->work->name;
  return save_inputs(task->patterns, task->data.input_count, folder, name) &&
         save_array(task->indices, folder, name, "indices") &&
         save_array(task->expected, folder, name, "reference");
}

void poison_result(const problem *task) {
  const mc_tensor result = task->data.result;
  DRIVER(cuMemsetD8Async, device_address(task, result), 0xff, bytes_of(result), gpu.stream);
  mc_data_done(result);
}

/* Release the copy with free. */
static float *download(const problem *task, mc_tensor t) {
  float *values = malloc(bytes_of(t));
  if (!values) give_up(task->work->name, "the host has no room for the result");
  DRIVER(cuMemcpyDtoHAsync, values, device_address(task, t), bytes_of(t), gpu.stream);
  DRIVER(cuStreamSynchronize, gpu.stream);
  mc_data_done(t);
  return values;
}

static double complex element_of(const float *values, int64_t index, int width) {
  return (double)values[index * width] + (width == 2 ? (double)values[index * width + 1] : 0) * I;
}

double result_error(const problem *task, double scale) {
  float *result = download(task, task->data.result);
  const int width = floats_in_element(task->data.result);
  const int64_t floats = mc_count(task->data.result) * width, samples = mc_count(task->indices);
  double worst = 0, typical = 0;
  for (int64_t i = 0; i < floats; i++) {
    if (!isfinite(result[i])) worst = INFINITY;
  }

  const int64_t *indices = host_address(task->indices);
  const float *expected = host_address(task->expected);
  for (int64_t i = 0; i < samples; i++) {
    typical += cabs(element_of(expected, i, width)) / (double)samples;
  }
  for (int64_t i = 0; i < samples; i++) {
    const double complex got = scale * element_of(result, indices[i], width);
    const double complex wanted = element_of(expected, i, width);
    const double error = cabs(got - wanted) / (cabs(wanted) + typical);
    worst = isnan(error) ? INFINITY : fmax(worst, error);
  }
  mc_data_done(task->indices);
  mc_data_done(task->expected);
  free(result);
  return worst;
}

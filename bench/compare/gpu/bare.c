#include "bare.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *as_pointer(CUdeviceptr address) { return (void *)(uintptr_t)address; }

static void copy(void *context) {
  const bare_state *state = context;
  DRIVER(cuMemcpyDtoDAsync, state->result, state->inputs[0],
         (size_t)state->input_shape.dim[0] * sizeof(float), gpu.stream);
}

static void compile_quickstart(bare_state *state) {
  static const char source[] =
      "extern \"C\" __global__ void quickstart(float *c, const float *a, const float *b) {\n"
      "  const unsigned i = threadIdx.x;\n"
      "  c[i] = a[i] * a[i] + b[i] / 2 + fabsf(a[i]);\n"
      "}\n";
  int major, minor;
  DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu.device);
  DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu.device);
  char architecture[64];
  snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
  const char *const options[] = {architecture};

  open_nvrtc();
  nvrtcProgram program;
  size_t bytes;
  LIBRARY(nvrtcCreateProgram, &program, source, "quickstart.cu", 0, NULL, NULL);
  LIBRARY(nvrtcCompileProgram, program, 1, options);
  LIBRARY(nvrtcGetCUBINSize, program, &bytes);
  char *image = malloc(bytes);
  if (!image) give_up("nvrtcGetCUBIN", "out of memory");
  LIBRARY(nvrtcGetCUBIN, program, image);
  LIBRARY(nvrtcDestroyProgram, &program);
  DRIVER(cuModuleLoadData, &state->module, image);
  DRIVER(cuModuleGetFunction, &state->kernel, state->module, "quickstart");
  free(image);
}

static void launch_quickstart(void *context) {
  bare_state *state = context;
  void *arguments[] = {&state->result, &state->inputs[0], &state->inputs[1]};
  const unsigned threads = (unsigned)state->input_shape.dim[0];
  DRIVER(cuLaunchKernel, state->kernel, 1, 1, 1, threads, 1, 1, 0, gpu.stream, arguments, NULL);
}

/* In cuFFT's basic layout, which is dense and ignores the strides. */
static void add_plan(bare_state *state, cufftType type, long long length, long long batch) {
  open_cufft();
  cufftHandle *plan = &state->plans[state->plan_count++];
  size_t work_bytes;
  LIBRARY(cufftCreate, plan);
  LIBRARY(cufftMakePlanMany64, *plan, 1, &length, NULL, 1, length, NULL, 1, length, type, batch,
          &work_bytes);
  LIBRARY(cufftSetStream, *plan, gpu.stream);
}

static void plan_fft(bare_state *state) {
  add_plan(state, CUFFT_C2C, state->input_shape.dim[1], state->input_shape.dim[0]);
}

static void fft(void *context) {
  const bare_state *state = context;
  LIBRARY(cufftExecC2C, state->plans[0], as_pointer(state->inputs[0]), as_pointer(state->result),
          CUFFT_FORWARD);
}

static void plan_resample(bare_state *state) {
  const int64_t length = state->input_shape.dim[0];
  add_plan(state, CUFFT_R2C, length, 1);
  add_plan(state, CUFFT_C2R, state->result_shape.dim[0], 1);
  DRIVER(cuMemAlloc, &state->spectrum, (size_t)(length / 2 + 1) * sizeof(cufftComplex));
  state->scale = 1 / (double)length;
}

static void resample(void *context) {
  const bare_state *state = context;
  LIBRARY(cufftExecR2C, state->plans[0], as_pointer(state->inputs[0]), as_pointer(state->spectrum));
  /* cuFFT needs the last frequency that is kept to be real. */
  const size_t last = (size_t)(state->result_shape.dim[0] / 2) * sizeof(cufftComplex);
  DRIVER(cuMemsetD8Async, state->spectrum + last + sizeof(float), 0, sizeof(float), gpu.stream);
  LIBRARY(cufftExecC2R, state->plans[1], as_pointer(state->spectrum), as_pointer(state->result));
}

static void create_blas(bare_state *state) {
  open_cublas();
  LIBRARY(cublasCreate, &state->blas);
  LIBRARY(cublasSetStream, state->blas, gpu.stream);
}

/* cuBLAS is column-major, so a row-major product is the one with the operands swapped. */
static void multiply(void *context) {
  const bare_state *state = context;
  const int rows = (int)state->result_shape.dim[0], columns = (int)state->result_shape.dim[1];
  const int terms = (int)state->input_shape.dim[1];
  const float one = 1, zero = 0;
  LIBRARY(cublasSgemm, state->blas, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, terms, &one,
          as_pointer(state->inputs[1]), columns, as_pointer(state->inputs[0]), terms, &zero,
          as_pointer(state->result), columns);
}

const bare_method *find_bare_method(const char *workload_name) {
  static const bare_method methods[] = {
      {"copy", "cuMemcpyDtoDAsync", false, NULL, copy},
      {"quickstart_16", "cuLaunchKernel", true, compile_quickstart, launch_quickstart},
      {"fft", "cufftExecC2C", false, plan_fft, fft},
      {"resample", "cufftExecR2C and C2R", false, plan_resample, resample},
      {"matmul_plain", "cublasSgemm", false, create_blas, multiply},
  };
  for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
    if (strcmp(methods[i].workload, workload_name) == 0) return &methods[i];
  }
  return NULL;
}

bare_state prepare_bare(const bare_method *method, const problem *task) {
  bare_state state = {.input_shape = mc_shape_of(task->data.inputs[0]),
                      .result_shape = mc_shape_of(task->data.result),
                      .scale = 1};
  if (method->prepare) method->prepare(&state);
  return state;
}

void release_bare(const bare_state *state) {
  DRIVER(cuStreamSynchronize, gpu.stream);
  if (state->module) DRIVER(cuModuleUnload, state->module);
  for (int i = 0; i < state->plan_count; i++) LIBRARY(cufftDestroy, state->plans[i]);
  if (state->spectrum) DRIVER(cuMemFree, state->spectrum);
  if (state->blas) LIBRARY(cublasDestroy, state->blas);
}

void borrow_tensors(bare_state *state, const problem *task) {
  for (int i = 0; i < task->data.input_count; i++) {
    state->inputs[i] = device_address(task, task->data.inputs[i]);
  }
  state->result = device_address(task, task->data.result);
}

void return_tensors(const problem *task) {
  DRIVER(cuStreamSynchronize, gpu.stream);
  for (int i = 0; i < task->data.input_count; i++) mc_data_done(task->data.inputs[i]);
  mc_data_done(task->data.result);
}

#include "driver.h"

#include <matc.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpu gpu;

void give_up(const char *what, const char *why) {
  fprintf(stderr, "gpu_workloads: %s: %s\n", what, why);
  exit(1);
}

void check_driver(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return;
  const char *message = NULL;
  gpu.cuGetErrorString(result, &message);
  give_up(call, message ? message : "an unknown error");
}

void check_library(int result, const char *call) {
  if (result == 0) return;
  char message[32];
  snprintf(message, sizeof message, "error %d", result);
  give_up(call, message);
}

void check_matc(void) {
  const mc_status status = mc_check();
  if (status != MC_OK) give_up("a call of matc failed", mc_status_name(status));
}

static void *open_library(const char *stem, int major) {
  char file[64];
  snprintf(file, sizeof file, "%s.so.%d", stem, major);
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!library) give_up("a CUDA library is missing", dlerror());
  return library;
}

static void bind_function(void *library, const char *name, void *pointer) {
  void *address = dlsym(library, name);
  if (!address) give_up("a CUDA library is too old", dlerror());
  memcpy(pointer, (void *)&address, sizeof address);
}

/* Many names are macros for a newer entry point, so a name is expanded before it is quoted. */
#define QUOTED(name) #name
#define BIND(name) bind_function(library, QUOTED(name), (void *)&gpu.name);

void start_gpu(void) {
  void *library = open_library("libcuda", 1);
  DRIVER_FUNCTIONS(BIND)
  CUcontext context;
  DRIVER(cuInit, 0);
  DRIVER(cuDeviceGet, &gpu.device, 0);
  DRIVER(cuDeviceGetName, gpu.name, sizeof gpu.name, gpu.device);
  DRIVER(cuDevicePrimaryCtxRetain, &context, gpu.device);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuStreamCreate, &gpu.stream, CU_STREAM_NON_BLOCKING);
}

void open_nvrtc(void) {
  void *library = open_library("libnvrtc", CUDA_VERSION / 1000);
  NVRTC_FUNCTIONS(BIND)
}

void open_cufft(void) {
  void *library = open_library("libcufft", CUFFT_VER_MAJOR);
  CUFFT_FUNCTIONS(BIND)
}

void open_cublas(void) {
  void *library = open_library("libcublas", CUBLAS_VER_MAJOR);
  CUBLAS_FUNCTIONS(BIND)
}

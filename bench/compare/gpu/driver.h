/* NVIDIA's libraries, opened at run time, and the stream that everything is timed on. A call that
 * fails ends the process with a message: after a fault the context is of no more use. */
#ifndef BENCH_GPU_DRIVER_H
#define BENCH_GPU_DRIVER_H

#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <nvrtc.h>

/* clang-format off */
#define DRIVER_FUNCTIONS(X)                                                                       \
  X(cuInit) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
  X(cuCtxSetCurrent) X(cuGetErrorString) X(cuStreamCreate) X(cuStreamSynchronize)                 \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventElapsedTime)                       \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async)               \
  X(cuMemAlloc) X(cuMemFree)                                                                      \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel)
#define NVRTC_FUNCTIONS(X)                                                                        \
  X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)              \
  X(nvrtcDestroyProgram)
#define CUFFT_FUNCTIONS(X)                                                                        \
  X(cufftCreate) X(cufftDestroy) X(cufftMakePlanMany64) X(cufftSetStream)                         \
  X(cufftExecC2C) X(cufftExecR2C) X(cufftExecC2R)
#define CUBLAS_FUNCTIONS(X) X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSgemm)
/* clang-format on */

#define FUNCTION_POINTER(name) __typeof__(name) *(name);
extern struct gpu {
  DRIVER_FUNCTIONS(FUNCTION_POINTER)
  NVRTC_FUNCTIONS(FUNCTION_POINTER)
  CUFFT_FUNCTIONS(FUNCTION_POINTER)
  CUBLAS_FUNCTIONS(FUNCTION_POINTER)
  CUdevice device;
  CUstream stream;
  char name[256];
} gpu;

/* Makes the first device's primary context current, and creates the stream. */
void start_gpu(void);

/* Once matc has used a library, these find the very file that it found. */
void open_nvrtc(void);
void open_cufft(void);
void open_cublas(void);

_Noreturn void give_up(const char *what, const char *why);
void check_driver(CUresult result, const char *call);
void check_library(int result, const char *call);
/* For matc's calls so far, whose handler has printed the reason. */
void check_matc(void);

#define DRIVER(name, ...) check_driver(gpu.name(__VA_ARGS__), #name)
#define LIBRARY(name, ...) check_library((int)gpu.name(__VA_ARGS__), #name)

#endif

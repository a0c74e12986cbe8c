/* The CUDA driver's functions, and its results as errors. */
#ifndef MATC_EXEC_CUDA_DRIVER_H
#define MATC_EXEC_CUDA_DRIVER_H

#include <cuda.h>

#include "core/error.h"
#include "exec/cuda/loader.h"

/* clang-format off */
#define MCI_DRIVER_FUNCTIONS(X)                                                                   \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString)                           \
  X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetAttribute) X(cuDeviceTotalMem)                  \
  X(cuDeviceGetName)                                                                              \
  X(cuDevicePrimaryCtxGetState) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)          \
  X(cuCtxGetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice) X(cuCtxGetId)       \
  X(cuCtxSynchronize)                                                                             \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamGetCtx) X(cuStreamGetId) X(cuStreamIsCapturing)  \
  X(cuStreamSynchronize) X(cuStreamWaitEvent)                                                     \
  X(cuStreamGetCaptureInfo) X(cuThreadExchangeStreamCaptureMode)                                  \
  X(cuGraphAddEventRecordNode) X(cuGraphAddDependencies) X(cuGraphRetainUserObject)               \
  X(cuUserObjectCreate) X(cuUserObjectRelease)                                                    \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize)       \
  X(cuMemPoolCreate) X(cuMemPoolSetAttribute) X(cuMemPoolTrimTo) X(cuMemAllocFromPoolAsync)       \
  X(cuMemFreeAsync) X(cuMemAlloc) X(cuMemAllocManaged) X(cuMemFree) X(cuMemHostAlloc)             \
  X(cuMemFreeHost) X(cuMemGetInfo) X(cuPointerGetAttributes)                                      \
  X(cuMemsetD8Async) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync)                                    \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel)
/* clang-format on */

/* Usable once mci_cuda_driver_problem has returned NULL. */
extern struct mci_driver_functions { MCI_DRIVER_FUNCTIONS(MCI_FUNCTION_POINTER) } mci_driver;

/* Starts the driver on the first call. Gives NULL if it has a device that this process can use,
 * or else why not. It sets no error. */
const char *mci_cuda_driver_problem(void);
/* The same, as MC_ERROR_UNAVAILABLE. */
mc_status mci_cuda_start(void);

/* Whether the driver was started by an ancestor of this process. Any call to it may then hang, and
 * a lock may be held by a thread that is gone. */
bool mci_cuda_forked(void);

/* Sets the pending error for a call's failure. */
void mci_cuda_set_pending(CUresult result, const char *call);

static inline mc_status mci_cuda_check(CUresult result, const char *call) {
  if (result == CUDA_SUCCESS) return MC_OK;
  mci_cuda_set_pending(result, call);
  return result == CUDA_ERROR_OUT_OF_MEMORY ? MC_ERROR_MEMORY : MC_ERROR_DEVICE;
}

/* Calls the driver, and gives an mc_status. */
#define MCI_DRIVER(name, ...) mci_cuda_check(mci_driver.name(__VA_ARGS__), #name)

#endif

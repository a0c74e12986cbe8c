/* Loading and launching generated kernels. */
#include <stdlib.h>

#include "core/chores.h"
#include "core/fence.h"
#include "exec/cuda/compiler.h"
#include "exec/cuda/memory.h"
#include "exec/cuda/stages.h"

/* Half of what the driver allows, which keeps a launch's pointers to 16 KiB of stack. */
enum { MAX_ARGUMENTS = 2048 };

typedef struct {
  mci_resource resource;
  mci_chore unloading;
  mci_cuda_device *device;
  CUmodule module;
  CUfunction function;
} cuda_kernel;

static void unload(void *subject) {
  cuda_kernel *kernel = subject;
  if (mci_is_capturing(&kernel->device->base)) { /* Unloading may wait for the whole device. */
    mci_postpone(&kernel->unloading, unload, kernel);
    return;
  }
  mci_cuda_visit visit;
  if (mci_cuda_try_enter(kernel->device, &visit)) {
    mci_finish_own_work(&kernel->device->base); /* It may be running in any stream. */
    mci_driver.cuModuleUnload(kernel->module);
    mci_cuda_leave(visit, MC_OK);
  }
  free(kernel);
}

static void destroy(mci_resource *resource) { unload(resource); }

/* Looking the function up is what loads its code, so either call can run out of memory. */
static CUresult try_load(cuda_kernel *kernel, const void *image, const char **call) {
  *call = "cuModuleLoadData";
  CUresult result = mci_driver.cuModuleLoadData(&kernel->module, image);
  if (result != CUDA_SUCCESS) return result;
  *call = "cuModuleGetFunction";
  result = mci_driver.cuModuleGetFunction(&kernel->function, kernel->module, MCI_KERNEL_NAME);
  if (result != CUDA_SUCCESS) mci_driver.cuModuleUnload(kernel->module);
  return result;
}

static bool blames_image(CUresult result) {
  return result == CUDA_ERROR_INVALID_IMAGE || result == CUDA_ERROR_INVALID_SOURCE ||
         result == CUDA_ERROR_INVALID_PTX || result == CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static mc_status load(cuda_kernel *kernel, const char *source) {
  const char *call;
  CUresult result;
  bool cached = true;
  for (;; cached = false) { /* What the driver refuses from the cache is compiled anew. */
    void *image;
    MCI_TRY(mci_nvrtc_image(source, kernel->device, &cached, &image));
    result = try_load(kernel, image, &call);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
      mci_cuda_reclaim(kernel->device);
      result = try_load(kernel, image, &call);
    }
    free(image);
    if (!cached || !blames_image(result)) break;
  }
  const mc_status status = mci_cuda_check(result, call);
  if (result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) return status;
  return mci_fail(MC_ERROR_UNAVAILABLE, "the CUDA driver is too old for NVRTC's output: %s",
                  mci_pending_cause());
}

mc_status mci_cuda_load_kernel(mci_device *device, const char *source, mci_resource **kernel) {
  cuda_kernel *made = malloc(sizeof *made);
  if (!made) return mci_out_of_memory();
  *made = (cuda_kernel){.resource = {.references = 1, .destroy = destroy},
                        .device = mci_cuda_device_of(device)};
  mci_cuda_visit visit;
  mc_status status = mci_cuda_enter(made->device, &visit);
  if (status == MC_OK) status = mci_cuda_leave(visit, load(made, source));
  if (status == MC_OK) {
    *kernel = &made->resource;
  } else {
    free(made);
  }
  return status;
}

mc_status mci_cuda_launch(const mci_executor *executor, mci_resource *kernel,
                          const mci_launch *launch, const uint64_t *arguments,
                          size_t argument_count) {
  const cuda_kernel *loaded = (const cuda_kernel *)kernel;
  const unsigned *grid = launch->grid, *block = launch->block;
  if (!grid[0] || !grid[1] || !grid[2]) return MC_OK; /* The driver calls no work an error. */
  if (argument_count > MAX_ARGUMENTS) {
    return mci_fail(MC_ERROR_LIMIT, "a CUDA kernel needs %zu arguments, and the limit is %d",
                    argument_count, MAX_ARGUMENTS);
  }
  /* The driver copies each parameter's own size from here, and CUDA's hosts are little-endian. */
  void *parameters[MAX_ARGUMENTS];
  for (size_t i = 0; i < argument_count; i++) parameters[i] = (void *)&arguments[i];

  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_to_launch(&executor->queue, &visit));
  return mci_cuda_leave(
      visit,
      MCI_DRIVER(cuLaunchKernel, loaded->function, grid[0], grid[1], grid[2], block[0], block[1],
                 block[2], 0, executor->queue.stream, argument_count ? parameters : NULL, NULL));
}

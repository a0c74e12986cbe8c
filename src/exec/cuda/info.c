#include "exec/cuda/info.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <stdio.h>

#include "exec/cuda/compiler.h"
#include "exec/cuda/context.h"
#include "exec/features.h"
#include "exec/report.h"

mc_status mci_cuda_features(CUdevice gpu, int capability, uint64_t *features) {
  MCI_TRY(mci_allowed_features(MC_EXEC_CUDA, features));
  for (size_t i = 0; i < mci_feature_count; i++) {
    if (capability < mci_features[i].least_capability) *features &= ~mci_features[i].bit;
  }
  int pools = 0;
  MCI_TRY(
      MCI_DRIVER(cuDeviceGetAttribute, &pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, gpu));
  if (!pools) *features &= ~MC_FEATURE_MEMORY_POOLS;
  return MC_OK;
}

/* The driver does not promise that a GPU's handle is its number. */
static mc_status find_index(CUdevice gpu, int *index) {
  for (*index = 0;; ++*index) {
    CUdevice numbered;
    MCI_TRY(MCI_DRIVER(cuDeviceGet, &numbered, *index));
    if (numbered == gpu) return MC_OK;
  }
}

static mc_status describe(CUdevice gpu, int capability, uint64_t features,
                          mc_device_properties *properties) {
  /* All the others are for kernels to use. */
  if (!mci_nvrtc_supports(capability)) features &= MC_FEATURE_MEMORY_POOLS;
  size_t bytes;
  MCI_TRY(MCI_DRIVER(cuDeviceTotalMem, &bytes, gpu));
  *properties =
      (mc_device_properties){.kind = MC_EXEC_CUDA, .memory_bytes = bytes, .features = features};
  MCI_TRY(find_index(gpu, &properties->index));
  MCI_TRY(MCI_DRIVER(cuDeviceGetName, properties->name, sizeof properties->name - 1, gpu));
  MCI_TRY(MCI_DRIVER(cuDeviceGetAttribute, &properties->cores,
                     CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu));
  return MCI_DRIVER(cuDeviceGetAttribute, &properties->warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE,
                    gpu);
}

mc_status mci_cuda_properties(mci_device *device, mc_device_properties *properties) {
  const mci_cuda_device *known = mci_cuda_device_of(device);
  return describe(known->gpu, known->capability, known->features, properties);
}

/* It makes no context, which would take memory from a GPU that others may be using. */
static mc_status report_gpu(mci_text *text, int index) {
  CUdevice gpu;
  int capability;
  uint64_t features;
  mc_device_properties properties;
  MCI_TRY(MCI_DRIVER(cuDeviceGet, &gpu, index));
  MCI_TRY(mci_cuda_check(mci_cuda_capability(gpu, &capability), "cuDeviceGetAttribute"));
  MCI_TRY(mci_cuda_features(gpu, capability, &features));
  MCI_TRY(describe(gpu, capability, features, &properties));
  mci_report_device(text, &properties);
  mci_report_line(text, "capability", "%d.%d%s", capability / 10, capability % 10,
                  mci_nvrtc_supports(capability) ? "" : ", for which there is no NVRTC to compile");
  return MC_OK;
}

/* The toolkit's math libraries all tell their version alike, and need no driver for it. */
static void report_library(mci_text *text, const char *title, const char *stem, int major,
                           const char *function) {
  union {
    int (*call)(libraryPropertyType, int *);
    void *address;
  } property;
  mci_problem problem = {{0}};
  if (!mci_load_toolkit_library(title, stem, major, &(mci_symbol){function, &property}, 1,
                                &problem)) {
    mci_report_line(text, title, "%s", problem.text);
    return;
  }
  int parts[3];
  char version[48] = "an unknown version";
  if (property.call(MAJOR_VERSION, &parts[0]) == 0 &&
      property.call(MINOR_VERSION, &parts[1]) == 0 && property.call(PATCH_LEVEL, &parts[2]) == 0) {
    snprintf(version, sizeof version, "%d.%d.%d", parts[0], parts[1], parts[2]);
  }
  mci_report_library(text, title, version, property.address);
}

static void report_driver(mci_text *text) {
  int number = 0;
  char version[48];
  mci_driver.cuDriverGetVersion(&number);
  snprintf(version, sizeof version, "for CUDA %d.%d", number / 1000, number % 1000 / 10);
  mci_report_library(text, "driver", version, MCI_ADDRESS_OF(mci_driver.cuDriverGetVersion));
}

mc_status mci_cuda_report(mci_text *text) {
  mci_print(text, "\nCUDA: built for %d.%d\n", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  const char *problem = mci_cuda_driver_problem();
  int gpus = 0;
  if (problem) {
    mci_report_line(text, "driver", "%s", problem);
  } else {
    report_driver(text);
    MCI_TRY(MCI_DRIVER(cuDeviceGetCount, &gpus));
  }
  mci_report_nvrtc(text);
  report_library(text, "cuFFT", "libcufft", CUFFT_VER_MAJOR, "cufftGetProperty");
  report_library(text, "cuBLAS", "libcublas", CUBLAS_VER_MAJOR, "cublasGetProperty");
  report_library(text, "cuSOLVER", "libcusolver", CUSOLVER_VER_MAJOR, "cusolverGetProperty");
  for (int index = 0; index < gpus; index++) {
    if (report_gpu(text, index) != MC_OK) {
      mci_print(text, "\nGPU %d: %s\n", index, mci_pending_cause());
    }
  }
  return MC_OK;
}

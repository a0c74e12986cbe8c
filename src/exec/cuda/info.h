/* What the CUDA executor says about its GPUs and libraries. */
#ifndef MATC_EXEC_CUDA_INFO_H
#define MATC_EXEC_CUDA_INFO_H

#include "exec/backend.h"
#include "exec/cuda/driver.h"

/* Those that the GPU has and MATC_DISABLE leaves on. It needs no context, and opens no library. */
mc_status mci_cuda_features(CUdevice gpu, int capability, uint64_t *features);

/* mci_backend says what these do. */
mc_status mci_cuda_properties(mci_device *device, mc_device_properties *properties);
mc_status mci_cuda_report(mci_text *text);

#endif

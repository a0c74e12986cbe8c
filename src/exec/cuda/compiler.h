/* Compiling kernels with NVRTC. A capability is 90 for compute capability 9.0. */
#ifndef MATC_EXEC_CUDA_COMPILER_H
#define MATC_EXEC_CUDA_COMPILER_H

#include "core/text.h"
#include "exec/cuda/context.h"

/* Whether there is an NVRTC that can compile for such a GPU. It sets no error. */
bool mci_nvrtc_supports(int capability);

/* Compiles the source behind the device's feature macros, and gives what cuModuleLoadData takes, to
 * free. `cached` says on entry whether the disk cache may supply it, and on return if it did. */
mc_status mci_nvrtc_image(const char *source, const mci_cuda_device *device, bool *cached,
                          void **image);

/* Its line in matc-info's report. */
void mci_report_nvrtc(mci_text *text);

#endif

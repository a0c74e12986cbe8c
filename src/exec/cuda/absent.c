/* Stands in for the CUDA executor in a build without the toolkit. */
#include "core/error.h"
#include "exec/backend.h"
#include "exec/cuda/fft_layout.h"

#ifndef MCI_CUDA_ABSENCE
#define MCI_CUDA_ABSENCE "its headers were not found"
#endif

static mc_status unavailable(void) {
  return mci_fail(MC_ERROR_UNAVAILABLE, "matc was built without the CUDA toolkit: %s",
                  MCI_CUDA_ABSENCE);
}

static mc_status report(mci_text *text) {
  unavailable();
  mci_print(text, "\nCUDA: %s\n", mci_pending_cause());
  return MC_OK;
}

/* Its other functions take a queue or a device, and there never is one. */
const mci_backend mci_cuda_backend = {.target = mci_cuda_target, .report = report};

bool mci_cuda_usable(void) { return false; }

mc_status mci_cuda_queue(struct CUstream_st *stream, mci_queue *queue) {
  (void)stream, (void)queue;
  return unavailable();
}

mc_status mci_cuda_locate(const void *pointer, mci_memory_kind kind, mci_device **device) {
  (void)pointer, (void)kind, (void)device;
  return unavailable();
}

mc_status mci_cuda_check_reach(const mci_device *device, const void *pointer) {
  (void)device, (void)pointer;
  return unavailable();
}

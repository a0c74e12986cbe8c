/* The ordering half of mci_device_operations, which says what these do. */
#ifndef MATC_EXEC_CUDA_ORDERING_H
#define MATC_EXEC_CUDA_ORDERING_H

#include "exec/cuda/context.h"

/* What the operations call an event. */
typedef struct mci_cuda_event {
  CUevent handle;
  const mci_cuda_device *device;
  bool in_graph; /* so it is not reused */
  struct mci_cuda_event *next_spare;
} mci_cuda_event;

mc_status mci_cuda_record(const mci_queue *queue, void **event);
mc_status mci_cuda_await(const mci_queue *queue, void *event);
mc_status mci_cuda_wait(mci_device *device, void *event);
bool mci_cuda_has_passed(mci_device *device, void *event);
void mci_cuda_discard(mci_device *device, void *event);
mc_status mci_cuda_finish(const mci_queue *queue);
mc_status mci_cuda_finish_all(mci_device *device);

#endif

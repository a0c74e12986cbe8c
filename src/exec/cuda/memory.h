/* The memory half of mci_device_operations, which says what these do. */
#ifndef MATC_EXEC_CUDA_MEMORY_H
#define MATC_EXEC_CUDA_MEMORY_H

#include "exec/cuda/context.h"

mc_status mci_cuda_allocate(const mci_queue *queue, size_t bytes, void **memory);
void mci_cuda_release(const mci_queue *queue, void *memory);
mc_status mci_cuda_zero(const mci_queue *queue, void *memory, size_t bytes);
mc_status mci_cuda_upload(const mci_queue *queue, void *to, const void *from, size_t bytes);
mc_status mci_cuda_download(const mci_queue *queue, void *to, const void *from, size_t bytes);
mc_status mci_cuda_allocate_shared(mci_device *device, mci_memory_kind kind, size_t bytes,
                                   void **memory);
void mci_cuda_release_shared(mci_device *device, mci_memory_kind kind, void *memory);

/* NULL if the GPU cannot have one. */
CUmemoryPool mci_cuda_new_pool(CUdevice gpu);

/* Waits for the library's work and gives the pool's free memory back to the driver, before a second
 * try at something that ran out. The context must be current. */
void mci_cuda_reclaim(const mci_cuda_device *device);

#endif

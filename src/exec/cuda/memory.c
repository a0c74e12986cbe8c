#include "exec/cuda/memory.h"

#include "core/fence.h"

static CUdeviceptr address_of(const void *memory) { return (uintptr_t)memory; }

/* A private pool, so that the settings of the program's default pool stay as they are. */
CUmemoryPool mci_cuda_new_pool(CUdevice gpu) {
  const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu}};
  CUmemoryPool pool;
  if (mci_driver.cuMemPoolCreate(&pool, &properties) != CUDA_SUCCESS) return NULL;
  /* Otherwise every wait would empty the pool, and the next run would map its memory anew. */
  cuuint64_t threshold = UINT64_MAX;
  mci_driver.cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
  return pool;
}

void mci_cuda_reclaim(const mci_cuda_device *device) {
  /* A release counts only once the host has seen its stream pass it. */
  mci_finish_own_work((mci_device *)&device->base);
  if (device->pool) mci_driver.cuMemPoolTrimTo(device->pool, 0);
}

static mc_status out_of_memory(const mci_cuda_device *device, const char *kind, size_t bytes) {
  size_t free_bytes = 0, total_bytes;
  mci_driver.cuMemGetInfo(&free_bytes, &total_bytes);
  return mci_fail(MC_ERROR_MEMORY, "out of %s memory for %zu bytes: GPU %d has %zu free of %zu",
                  kind, bytes, (int)device->gpu, free_bytes, device->total_bytes);
}

static CUresult try_allocate(const mci_cuda_device *device, CUstream stream, size_t bytes,
                             CUdeviceptr *address) {
  return device->pool ? mci_driver.cuMemAllocFromPoolAsync(address, bytes, device->pool, stream)
                      : mci_driver.cuMemAlloc(address, bytes);
}

static mc_status allocate(const mci_cuda_device *device, CUstream stream, size_t bytes,
                          void **memory) {
  if (bytes > device->total_bytes) return out_of_memory(device, "device", bytes);
  CUdeviceptr address = 0;
  CUresult result = try_allocate(device, stream, bytes, &address);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    mci_cuda_reclaim(device);
    result = try_allocate(device, stream, bytes, &address);
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return out_of_memory(device, "device", bytes);
  MCI_TRY(mci_cuda_check(result, device->pool ? "cuMemAllocFromPoolAsync" : "cuMemAlloc"));
  *memory = (void *)(uintptr_t)address;
  return MC_OK;
}

mc_status mci_cuda_allocate(const mci_queue *queue, size_t bytes, void **memory) {
  const mci_cuda_device *device = mci_cuda_device_of(queue->device);
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_queue(queue, &visit));
  return mci_cuda_leave(visit, allocate(device, queue->stream, bytes, memory));
}

void mci_cuda_release(const mci_queue *queue, void *memory) {
  const mci_cuda_device *device = mci_cuda_device_of(queue->device);
  mci_cuda_visit visit;
  if (!mci_cuda_try_enter(device, &visit)) return;
  if (device->pool) {
    mci_driver.cuMemFreeAsync(address_of(memory), queue->stream);
  } else {
    mci_driver.cuStreamSynchronize(queue->stream); /* cuMemFree does not promise to wait. */
    mci_driver.cuMemFree(address_of(memory));
  }
  mci_cuda_leave(visit, MC_OK);
}

mc_status mci_cuda_zero(const mci_queue *queue, void *memory, size_t bytes) {
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_queue(queue, &visit));
  return mci_cuda_leave(visit,
                        MCI_DRIVER(cuMemsetD8Async, address_of(memory), 0, bytes, queue->stream));
}

mc_status mci_cuda_upload(const mci_queue *queue, void *to, const void *from, size_t bytes) {
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_queue(queue, &visit));
  return mci_cuda_leave(visit,
                        MCI_DRIVER(cuMemcpyHtoDAsync, address_of(to), from, bytes, queue->stream));
}

mc_status mci_cuda_download(const mci_queue *queue, void *to, const void *from, size_t bytes) {
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter_queue(queue, &visit));
  mc_status status = MCI_DRIVER(cuMemcpyDtoHAsync, to, address_of(from), bytes, queue->stream);
  if (status == MC_OK) status = MCI_DRIVER(cuStreamSynchronize, queue->stream);
  return mci_cuda_leave(visit, status);
}

/* On some GPUs the host faults if it touches managed memory while any kernel runs. Pinned memory
 * serves there, since both sides can address it too. */
static bool uses_managed(const mci_cuda_device *device, mci_memory_kind kind) {
  return kind == MCI_MANAGED_MEMORY && device->shares_managed_memory;
}

static mc_status allocate_managed(const mci_cuda_device *device, size_t bytes, void **memory) {
  /* The driver would grant more than is free, and can then hang paging it. */
  size_t free_bytes, total_bytes;
  MCI_TRY(MCI_DRIVER(cuMemGetInfo, &free_bytes, &total_bytes));
  if (bytes > free_bytes && bytes <= total_bytes) {
    mci_cuda_reclaim(device);
    MCI_TRY(MCI_DRIVER(cuMemGetInfo, &free_bytes, &total_bytes));
  }
  if (bytes > free_bytes) return out_of_memory(device, "managed", bytes);
  CUdeviceptr address;
  MCI_TRY(MCI_DRIVER(cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL));
  *memory = (void *)(uintptr_t)address;
  return MC_OK;
}

static mc_status allocate_pinned(size_t bytes, void **memory) {
  const CUresult result = mci_driver.cuMemHostAlloc(
      memory, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  /* The flags are valid, so an invalid value is a size that cannot be locked. */
  if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_INVALID_VALUE) {
    return mci_fail(MC_ERROR_MEMORY, "out of pinned memory for %zu bytes", bytes);
  }
  return mci_cuda_check(result, "cuMemHostAlloc");
}

mc_status mci_cuda_allocate_shared(mci_device *device, mci_memory_kind kind, size_t bytes,
                                   void **memory) {
  const mci_cuda_device *owner = mci_cuda_device_of(device);
  mci_cuda_visit visit;
  MCI_TRY(mci_cuda_enter(owner, &visit));
  return mci_cuda_leave(visit, uses_managed(owner, kind) ? allocate_managed(owner, bytes, memory)
                                                         : allocate_pinned(bytes, memory));
}

void mci_cuda_release_shared(mci_device *device, mci_memory_kind kind, void *memory) {
  const mci_cuda_device *owner = mci_cuda_device_of(device);
  mci_cuda_visit visit;
  if (!mci_cuda_try_enter(owner, &visit)) return;
  if (uses_managed(owner, kind)) {
    mci_driver.cuMemFree(address_of(memory));
  } else {
    mci_driver.cuMemFreeHost(memory);
  }
  mci_cuda_leave(visit, MC_OK);
}

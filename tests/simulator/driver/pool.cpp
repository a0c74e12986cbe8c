// The entry points for memory pools and stream-ordered allocation.
#include <algorithm>

#include "../settings.h"
#include "call.h"
#include "capture.h"
#include "memory.h"

namespace simulator {
namespace {

auto &pools =
    *new HandleTable<CUmemoryPool, std::shared_ptr<Pool>>("memory pool", CUDA_ERROR_INVALID_VALUE);
CUmemoryPool default_pools[max_devices];

void require_pools() {
  if (!settings().pools) fail(CUDA_ERROR_NOT_SUPPORTED, "this device has no memory pools");
}

CUmemoryPool default_pool(Context &context) {
  require_pools();
  CUmemoryPool &handle = default_pools[context.device];
  if (handle == nullptr) handle = pools.add(std::make_shared<Pool>(context));
  return handle;
}

void trim(Pool &pool, size_t bytes_to_keep) {
  const size_t kept = std::clamp(bytes_to_keep, pool.used_bytes, pool.reserved_bytes);
  pool.context->used_bytes -= pool.reserved_bytes - kept;
  pool.reserved_bytes = kept;
}

void allocate_in_order(CUdeviceptr &address, size_t size, CUmemoryPool handle, Stream &stream) {
  refuse_if_capturing(stream, "a graph's allocation nodes are not simulated");
  const std::shared_ptr<Pool> &pool = pools.at(handle);
  const auto allocation = allocate(*pool->context, MemoryKind::device, size, pool);
  allocation->allocated = advance(stream);
  address = allocation->address;
}

}  // namespace

void trim_pools(const Context &context) {
  pools.for_each([&](const std::shared_ptr<Pool> &pool) {
    if (pool->context == &context) trim(*pool, pool->release_threshold);
  });
}

}  // namespace simulator

using namespace simulator;

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool_out, CUdevice dev) {
  return driver_call(__func__, [&] { required(pool_out) = default_pool(context_of_device(dev)); });
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *poolProps) {
  return driver_call(__func__, [&] {
    require_pools();
    CUmemoryPool &handle = required(pool);
    const CUmemPoolProps &properties = required(poolProps);
    if (properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
      fail(CUDA_ERROR_INVALID_VALUE, "expected a pinned allocation type and a device location");
    }
    handle = pools.add(std::make_shared<Pool>(context_of_device(properties.location.id)));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return driver_call(__func__, [&] {
    if (pool == default_pools[pools.at(pool)->context->device]) {
      fail(CUDA_ERROR_INVALID_VALUE, "a default pool cannot be destroyed");
    }
    pools.remove(pool);
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void *value) {
  return driver_call(__func__, [&] {
    Pool &found = *pools.at(pool);
    if (attr == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      found.release_threshold = required(static_cast<cuuint64_t *>(value));
    } else if (attr == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT ||
               attr == CU_MEMPOOL_ATTR_USED_MEM_CURRENT) {
      fail(CUDA_ERROR_INVALID_VALUE, "attribute %d is read-only", static_cast<int>(attr));
    }
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep) {
  return driver_call(__func__, [&] { trim(*pools.at(pool), minBytesToKeep); });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool,
                                 CUstream hStream) {
  return driver_call(__func__, [&] {
    allocate_in_order(required(dptr), bytesize, pool, current_stream(hStream));
  });
}

CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream) {
  return driver_call(__func__, [&] {
    Stream &stream = current_stream(hStream);
    allocate_in_order(required(dptr), bytesize, default_pool(*stream.context), stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) {
  return driver_call(__func__, [&] {
    require_pools();
    Stream &stream = current_stream(hStream);
    if (dptr == 0) return;
    refuse_if_capturing(stream, "a graph can free only what a graph allocated");
    const std::shared_ptr<Allocation> allocation = withdraw(dptr, false);
    const auto release = [allocation](const Moment &moment) {
      use({allocation, 0, allocation->size}, Access::write, moment);
      allocation->release();
    };
    enqueue(stream, "cuMemFreeAsync", release, allocation->size);
  });
}

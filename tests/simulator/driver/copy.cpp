// The entry points that copy and fill memory. Each is as late as CUDA allows it to be.
#include <cstring>
#include <string>

#include "addresses.h"
#include "call.h"
#include "capture.h"
#include "memory.h"

namespace simulator {
namespace {

Span device_span(CUdeviceptr address, size_t size, const char *noun) {
  return find_span(address, size, noun, CUDA_ERROR_INVALID_VALUE);
}

// Ordinary pageable memory gives a span with no allocation.
Span host_span(const void *pointer, size_t size, const char *noun) {
  const CUdeviceptr address = address_of(pointer);
  if (pointer == nullptr || device_addresses().contains(address)) {
    fail(CUDA_ERROR_INVALID_VALUE, "%s (%p) is not host memory", noun, pointer);
  }
  return find_allocation(address) != nullptr ? device_span(address, size, noun) : Span{};
}

void copy_spans(Stream &stream, const char *name, const Span &to, const Span &from) {
  if (to.allocation == from.allocation && to.offset < from.offset + from.size &&
      from.offset < to.offset + to.size) {
    fail(CUDA_ERROR_INVALID_VALUE, "the source and the destination overlap");
  }
  enqueue(stream, name, [to, from](const Moment &moment) {
    const char *source = use(from, Access::read, moment);
    std::memcpy(use(to, Access::write, moment), source, to.size);
  });
}

void wait_for(Stream &stream) {
  advance(stream);
  finish(stream.clock);
  require_no_fault(*stream.context);
}

void upload(const char *name, CUdeviceptr destination, const void *source, size_t size,
            CUstream handle, bool blocks) {
  Stream &stream = current_stream(handle);
  if (size == 0) return;
  const Span to = device_span(destination, size, "the destination");
  const Span from = host_span(source, size, "the source");
  if (from.allocation != nullptr) {
    copy_spans(stream, name, to, from);
    if (blocks) wait_for(stream);
    return;
  }
  // Pageable memory is staged. Even the blocking call may return before the bytes have arrived.
  refuse_if_capturing(stream, "capturing a copy from pageable memory is not simulated");
  if (blocks) wait_for(stream);
  auto deliver =
      [to, staged = std::string(static_cast<const char *>(source), size)](const Moment &moment) {
        staged.copy(use(to, Access::write, moment), to.size);
      };
  enqueue(stream, name, std::move(deliver), size);
}

void download(const char *name, void *destination, CUdeviceptr source, size_t size, CUstream handle,
              bool blocks) {
  Stream &stream = current_stream(handle);
  if (size == 0) return;
  const Span from = device_span(source, size, "the source");
  const Span to = host_span(destination, size, "the destination");
  if (to.allocation != nullptr) {
    copy_spans(stream, name, to, from);
  } else {
    enqueue(stream, name, [destination, from](const Moment &moment) {
      std::memcpy(destination, use(from, Access::read, moment), from.size);
    });
  }
  if (blocks) wait_for(stream);
}

void copy(const char *name, CUdeviceptr destination, CUdeviceptr source, size_t size,
          CUstream handle) {
  Stream &stream = current_stream(handle);
  if (size == 0) return;
  copy_spans(stream, name, device_span(destination, size, "the destination"),
             device_span(source, size, "the source"));
}

void fill(const char *name, CUdeviceptr destination, unsigned char value, size_t size,
          CUstream handle) {
  Stream &stream = current_stream(handle);
  if (size == 0) return;
  const Span to =
      find_span(destination, size, "the destination", CUDA_ERROR_INVALID_VALUE, stream.context);
  enqueue(stream, name, [to, value](const Moment &moment) {
    std::memset(use(to, Access::write, moment), value, to.size);
  });
}

// Passes the entry point's name on, for reports about work that runs later.
template <class Function, class... Arguments>
CUresult named_call(const char *name, Function function, Arguments... arguments) {
  return driver_call(name, [&] { function(name, arguments...); });
}

}  // namespace
}  // namespace simulator

using namespace simulator;

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
  return named_call(__func__, upload, dstDevice, srcHost, ByteCount, CU_STREAM_LEGACY, true);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
  return named_call(__func__, upload, dstDevice, srcHost, ByteCount, hStream, false);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return named_call(__func__, download, dstHost, srcDevice, ByteCount, CU_STREAM_LEGACY, true);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return named_call(__func__, download, dstHost, srcDevice, ByteCount, hStream, false);
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount) {
  return named_call(__func__, copy, dstDevice, srcDevice, ByteCount, CU_STREAM_LEGACY);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream) {
  return named_call(__func__, copy, dstDevice, srcDevice, ByteCount, hStream);
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
  return named_call(__func__, fill, dstDevice, uc, N, CU_STREAM_LEGACY);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
  return named_call(__func__, fill, dstDevice, uc, N, hStream);
}

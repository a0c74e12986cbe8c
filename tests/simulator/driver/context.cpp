#include "context.h"

#include "../settings.h"
#include "call.h"
#include "capture.h"

namespace simulator {
namespace {

Context contexts[max_devices];

// A plain array, so that it outlives the destructors that run when a thread ends.
constexpr size_t max_depth = 64;
thread_local Context *stack[max_depth];
thread_local size_t depth = 0;

Context &from_handle(CUcontext handle) {
  for (Context &context : contexts) {
    if (handle_of(context) == handle) return context;
  }
  fail(CUDA_ERROR_INVALID_CONTEXT, "%p is not a context", static_cast<void *>(handle));
}

Context &live(Context &context) {
  if (context.references == 0) {
    fail(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context of device %d was released", context.device);
  }
  return context;
}

Context &top() {
  if (depth == 0) fail(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  return live(*stack[depth - 1]);
}

void destroy(Context &context) {
  finish(all_work_of(context));
  destroy_captures(context);
  destroy_graphs(context);
  destroy_streams_and_events(context);
  destroy_allocations(context);
  destroy_modules(context);
  context.fault = CUDA_SUCCESS;
}

}  // namespace

Context &context_of_device(CUdevice device) {
  if (device < 0 || device >= settings().devices) {
    fail(CUDA_ERROR_INVALID_DEVICE, "there is no device %d", device);
  }
  contexts[device].device = device;
  return contexts[device];
}

Context &current_context() {
  Context &context = top();
  require_no_fault(context);
  return context;
}

void require_no_fault(const Context &context) {
  if (context.fault != CUDA_SUCCESS) decline(context.fault);
}

void require_current(const Context &context, const char *noun) {
  const Context &current = current_context();
  if (&context != &current) {
    fail(CUDA_ERROR_INVALID_HANDLE, "the %s belongs to device %d, but device %d is current", noun,
         context.device, current.device);
  }
}

}  // namespace simulator

using namespace simulator;

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  return driver_call(__func__, [&] {
    Context &context = context_of_device(dev);
    required(pctx) = handle_of(context);
    if (context.references++ > 0) return;
    context.id = next_id();
    context.legacy_stream = &open_stream(context, true);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return driver_call(__func__, [&] {
    Context &context = context_of_device(dev);
    if (context.references == 0) fail(CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    if (--context.references == 0) destroy(context);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned int *flags, int *active) {
  return driver_call(__func__, [&] {
    required(active) = context_of_device(dev).references > 0 ? 1 : 0;
    required(flags) = 0;
  });
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  return driver_call(__func__,
                     [&] { required(pctx) = depth > 0 ? handle_of(*stack[depth - 1]) : nullptr; });
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return driver_call(__func__, [&] {
    Context *context = ctx != nullptr ? &from_handle(ctx) : nullptr;
    if (depth > 0) --depth;
    if (context != nullptr) stack[depth++] = context;
  });
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return driver_call(__func__, [&] {
    Context &context = from_handle(ctx);
    if (depth == max_depth) fail(CUDA_ERROR_INVALID_VALUE, "%zu pushes without a pop", depth);
    stack[depth++] = &context;
  });
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
  return driver_call(__func__, [&] {
    if (depth == 0) fail(CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
    --depth;
    if (pctx != nullptr) *pctx = handle_of(*stack[depth]);
  });
}

CUresult cuCtxGetDevice(CUdevice *device) {
  return driver_call(__func__, [&] { required(device) = top().device; });
}

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId) {
  return driver_call(
      __func__, [&] { required(ctxId) = (ctx != nullptr ? live(from_handle(ctx)) : top()).id; });
}

CUresult cuCtxSynchronize() {
  return driver_call(__func__, [&] {
    const Context &context = current_context();
    refuse_if_any_is_capturing(context);
    synchronize(context, all_work_of(context));
  });
}

// The stand-in for the CUDA runtime. Like the real one it is a layer on the driver, whose current
// context is its current device, and whose handles and error numbers it shares.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <mutex>

namespace {

thread_local cudaError_t last_error = cudaSuccess;

cudaError_t noted(CUresult result) {
  if (result != CUDA_SUCCESS) last_error = static_cast<cudaError_t>(result);
  return static_cast<cudaError_t>(result);
}

template <class Call>
cudaError_t once_started(const Call &call) {
  static const CUresult started = cuInit(0);
  return noted(started != CUDA_SUCCESS ? started : call());
}

CUresult select_device(int device) {
  static std::mutex mutex;
  static auto &retained = *new std::map<int, CUcontext>;
  const std::lock_guard lock(mutex);
  CUcontext &context = retained[device];
  const CUresult result = context ? CUDA_SUCCESS : cuDevicePrimaryCtxRetain(&context, device);
  return result != CUDA_SUCCESS ? result : cuCtxSetCurrent(context);
}

bool has_context() {
  CUcontext current = nullptr;
  return cuCtxGetCurrent(&current) == CUDA_SUCCESS && current != nullptr;
}

// A thread that has chosen no device gets the first.
template <class... Parameters, class... Arguments>
cudaError_t forward(CUresult (*function)(Parameters...), Arguments... arguments) {
  return once_started([&] {
    const CUresult result = has_context() ? CUDA_SUCCESS : select_device(0);
    return result != CUDA_SUCCESS ? result : function(arguments...);
  });
}

CUdeviceptr address_of(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }

const char *describe(CUresult (*function)(CUresult, const char **), cudaError_t error) {
  const char *text = nullptr;
  function(static_cast<CUresult>(error), &text);
  return text != nullptr ? text : "unrecognized error code";
}

}  // namespace

const char *cudaGetErrorString(cudaError_t error) { return describe(cuGetErrorString, error); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

cudaError_t cudaGetDeviceCount(int *count) {
  return once_started([&] { return cuDeviceGetCount(count); });
}

cudaError_t cudaSetDevice(int device) {
  return once_started([&] { return select_device(device); });
}

cudaError_t cudaGetDevice(int *device) {
  return once_started(
      [&] { return has_context() ? cuCtxGetDevice(device) : cuDeviceGet(device, 0); });
}

cudaError_t cudaDeviceSynchronize() { return forward(cuCtxSynchronize); }

cudaError_t cudaMalloc(void **devPtr, size_t size) {
  return forward(cuMemAlloc, reinterpret_cast<CUdeviceptr *>(devPtr), size);
}

cudaError_t cudaFree(void *devPtr) { return forward(cuMemFree, address_of(devPtr)); }

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  switch (kind) {
    case cudaMemcpyHostToDevice:
      return forward(cuMemcpyHtoDAsync, address_of(dst), src, count, stream);
    case cudaMemcpyDeviceToHost:
      return forward(cuMemcpyDtoHAsync, dst, address_of(src), count, stream);
    case cudaMemcpyDeviceToDevice:
      return forward(cuMemcpyDtoDAsync, address_of(dst), address_of(src), count, stream);
    default: return noted(CUDA_ERROR_NOT_SUPPORTED);
  }
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream) {
  return cudaStreamCreateWithFlags(pStream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags) {
  return forward(cuStreamCreate, pStream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return forward(cuStreamDestroy, stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return forward(cuStreamSynchronize, stream);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return forward(cuStreamBeginCapture, stream, static_cast<CUstreamCaptureMode>(mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph) {
  return forward(cuStreamEndCapture, stream, pGraph);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags) {
  return forward(cuGraphInstantiate, pGraphExec, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return forward(cuGraphLaunch, graphExec, stream);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return forward(cuGraphExecDestroy, graphExec);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return forward(cuGraphDestroy, graph); }

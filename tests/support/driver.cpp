#include "support/driver.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

namespace matc_test {
namespace {

// The values of cuda.h's constants, which are part of the driver's ABI.
constexpr unsigned attach_global = 1, host_portable_and_mapped = 3, event_without_timing = 2;
constexpr int capture_global = 0, capture_unsupported = 900, capture_invalidated = 901;
constexpr int attribute_is_managed = 8, attribute_device_ordinal = 9;

void *library() {
  static void *const handle = dlopen("libcuda.so.1", RTLD_NOW);
  return handle;
}

template <class... Arguments>
int result_of(const std::string &name, Arguments... arguments) {
  void *symbol = library() ? dlsym(library(), name.c_str()) : nullptr;
  if (!symbol) throw std::runtime_error("the driver has no " + name);
  return reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...);
}

template <class... Arguments>
void call(const std::string &name, Arguments... arguments) {
  const int result = result_of(name, arguments...);
  if (result) throw std::runtime_error(name + " gave " + std::to_string(result));
}

void *context_of(int device) {
  static std::mutex lock;
  static std::map<int, void *> contexts;
  const std::lock_guard<std::mutex> guard(lock);
  void *&context = contexts[device];
  if (!context) call("cuDevicePrimaryCtxRetain", &context, device);
  return context;
}

// Gives the context that was current at the end.
void *with_context(int device, const std::function<void()> &body) {
  call("cuCtxPushCurrent_v2", context_of(device));
  body();
  void *popped = nullptr;
  call("cuCtxPopCurrent_v2", &popped);
  return popped;
}

// The context is current only for the call, so that tests see matc work without one.
template <class... Arguments>
void call_on(int device, const std::string &name, Arguments... arguments) {
  with_context(device, [&] { call(name, arguments...); });
}

void destroy(int device, const char *function, void *object) noexcept {
  EXPECT_NO_THROW(call_on(device, function, object));
}

int attribute_of(const void *pointer, int attribute) {
  int value = 0;
  call_on(0, "cuPointerGetAttribute", &value, attribute, pointer);
  return value;
}

}  // namespace

bool has_driver() { return library() != nullptr; }

int device_count() {
  int count = 0;
  call("cuDeviceGetCount", &count);
  return count;
}

Stream::Stream(int device, Kind kind) : device_(device) {
  call_on(device, "cuStreamCreate", &stream_, static_cast<unsigned>(kind));
}

Stream::~Stream() { destroy(device_, "cuStreamDestroy_v2", stream_); }

void Stream::upload(void *to, const std::vector<float> &values) const {
  call_on(device_, "cuMemcpyHtoDAsync_v2", to, values.data(), values.size() * sizeof(float),
          stream_);
  wait();
}

std::vector<float> Stream::download(const void *from, size_t count) const {
  std::vector<float> values(count);
  call_on(device_, "cuMemcpyDtoHAsync_v2", values.data(), from, count * sizeof(float), stream_);
  wait();
  return values;
}

void Stream::wait() const { call_on(device_, "cuStreamSynchronize", stream_); }

void Stream::follow(const Stream &other) const {
  void *event = nullptr;
  call_on(other.device_, "cuEventCreate", &event, event_without_timing);
  call_on(other.device_, "cuEventRecord", event, other.stream_);
  call_on(device_, "cuStreamWaitEvent", stream_, event, 0U);
  destroy(other.device_, "cuEventDestroy_v2", event);
}

void Stream::spoil_capture() const {
  with_context(device_,
               [&] { EXPECT_EQ(result_of("cuStreamSynchronize", stream_), capture_unsupported); });
}

Graph::Graph(const Stream &stream, const std::function<void()> &body) : device_(stream.device()) {
  call_on(device_, "cuStreamBeginCapture_v2", stream.handle(), capture_global);
  body();
  with_context(device_, [&] {
    const int result = result_of("cuStreamEndCapture", stream.handle(), &graph_);
    EXPECT_TRUE(result == 0 || result == capture_invalidated) << result;
  });
  if (graph_) instantiate();
}

Graph::~Graph() {
  for (void *executable : executables_) destroy(device_, "cuGraphExecDestroy", executable);
  destroy_original();
}

size_t Graph::nodes() const {
  size_t count = 0;
  call_on(device_, "cuGraphGetNodes", graph_, static_cast<void *>(nullptr), &count);
  return count;
}

void Graph::replay(const Stream &stream) const {
  if (executables_.empty()) throw std::runtime_error("the capture was invalidated");
  call_on(device_, "cuGraphLaunch", executables_.back(), stream.handle());
}

void Graph::instantiate() {
  void *executable = nullptr;
  call_on(device_, "cuGraphInstantiateWithFlags", &executable, graph_, 0ULL);
  executables_.push_back(executable);
}

void Graph::destroy_original() {
  if (graph_) destroy(device_, "cuGraphDestroy", graph_);
  graph_ = nullptr;
}

Allocation::Allocation(Kind kind, size_t count, int device) : kind_(kind), device_(device) {
  const size_t bytes = count * sizeof(float);
  if (kind == on_device) call_on(device, "cuMemAlloc_v2", &pointer_, bytes);
  if (kind == pinned) call_on(device, "cuMemHostAlloc", &pointer_, bytes, host_portable_and_mapped);
  if (kind == managed) call_on(device, "cuMemAllocManaged", &pointer_, bytes, attach_global);
}

Allocation::~Allocation() {
  destroy(device_, kind_ == pinned ? "cuMemFreeHost" : "cuMemFree_v2", pointer_);
}

int device_of(const void *pointer) { return attribute_of(pointer, attribute_device_ordinal); }

bool is_managed(const void *pointer) { return attribute_of(pointer, attribute_is_managed) != 0; }

bool has_current_context() {
  void *context = nullptr;
  call("cuCtxGetCurrent", &context);
  return context != nullptr;
}

bool keeps_thread_state(int device, const std::function<void()> &body) {
  int mode = capture_global;
  const void *current = with_context(device, [&] {
    body();
    call("cuThreadExchangeStreamCaptureMode", &mode);
  });
  return current == context_of(device) && mode == capture_global;
}

}  // namespace matc_test

// The CUDA driver as a program of its own would use it. It is opened by name, so these work on the
// simulator and on a GPU, and build without CUDA's headers. A call that fails throws.
#ifndef MATC_TESTS_DRIVER_H
#define MATC_TESTS_DRIVER_H

#include <matc.h>

#include <functional>
#include <vector>

namespace matc_test {

bool has_driver();
int device_count();

// A stream in a device's primary context. Only a blocking one waits for the default stream.
class Stream {
 public:
  enum Kind { blocking, non_blocking };
  explicit Stream(int device = 0, Kind kind = non_blocking);
  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();
  CUstream_st *handle() const { return stream_; }
  operator mc_exec() const { return mc_cuda(stream_); }

  // Each enqueues a copy, and waits for this stream alone.
  void upload(void *to, const std::vector<float> &values) const;
  std::vector<float> download(const void *from, size_t count) const;
  void wait() const;
  // Makes later work wait for the other's so far. In a capture this forks or joins.
  void follow(const Stream &other) const;
  // Invalidates a capture, by waiting for it.
  void spoil_capture() const;
  int device() const { return device_; }

 private:
  int device_;
  CUstream_st *stream_ = nullptr;
};

// What `body` enqueues in the stream, captured in the strictest mode, the global one.
class Graph {
 public:
  Graph(const Stream &stream, const std::function<void()> &body);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph();
  bool is_valid() const { return graph_ != nullptr; }
  size_t nodes() const;
  void replay(const Stream &stream) const;
  // Makes another executable graph, for later replays.
  void instantiate();
  // Destroys all but the executable graphs.
  void destroy_original();

 private:
  int device_;
  void *graph_ = nullptr;
  std::vector<void *> executables_;
};

// Floats that the driver allocated.
class Allocation {
 public:
  enum Kind { on_device, pinned, managed };
  Allocation(Kind kind, size_t count, int device = 0);
  Allocation(const Allocation &) = delete;
  Allocation &operator=(const Allocation &) = delete;
  ~Allocation();
  float *floats() const { return static_cast<float *>(pointer_); }

 private:
  Kind kind_;
  int device_;
  void *pointer_ = nullptr;
};

int device_of(const void *pointer);
bool is_managed(const void *pointer);
bool has_current_context();
// Whether `body` leaves the device's context current, and the thread's capture mode the default.
bool keeps_thread_state(int device, const std::function<void()> &body);

}  // namespace matc_test

#endif

// Devices and their primary contexts, which are the only contexts.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>

namespace simulator {

struct Stream;

struct Context {
  int device = 0;
  int references = 0;
  uint64_t id = 0;                // changes each time the context is made anew
  CUresult fault = CUDA_SUCCESS;  // sticky
  Stream *legacy_stream = nullptr;
  size_t used_bytes = 0;
};

Context &context_of_device(CUdevice device);

// Fails if the thread has no live context, or if that context has had a fault.
Context &current_context();

void require_no_fault(const Context &context);
void require_current(const Context &context, const char *noun);

inline CUcontext handle_of(Context &context) { return reinterpret_cast<CUcontext>(&context); }

// Each kind of resource dies with its context.
void destroy_streams_and_events(const Context &context);
void destroy_allocations(const Context &context);
void destroy_modules(const Context &context);
void destroy_captures(const Context &context);
void destroy_graphs(const Context &context);

}  // namespace simulator

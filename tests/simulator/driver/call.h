// What every entry point shares: one lock, the conversion of failures to statuses, and handles.
//
// The simulator's state is never destroyed, because programs call the driver from exit handlers.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "../report.h"

namespace simulator {

extern std::mutex driver_mutex;

void trace(const char *name);
void require_initialized();

// Fails for a call that the thread's capture mode bans just now.
void refuse_if_unsafe(const char *call);

// Calls the destructors of user objects that are due. They may not call the driver.
void call_destructors();
extern thread_local bool in_callback;

// Runs the body of an entry point. cuFFT and cuBLAS give `driver_failed` for the driver's errors.
template <class Result, class Body>
Result library_call(const char *name, Result driver_failed, const Body &body) {
  std::unique_lock lock(driver_mutex, std::defer_lock);
  if (!in_callback) lock.lock();
  trace(name);
  try {
    if (in_callback) fail(CUDA_ERROR_NOT_PERMITTED, "a user object's destructor calls CUDA");
    require_initialized();
    refuse_if_unsafe(name);
    body();
    call_destructors();
    return Result{};
  } catch (const Failure &failure) {
    report(name, failure);
    const bool own = failure.status.from_driver == std::is_same_v<Result, CUresult>;
    return own ? static_cast<Result>(failure.status.value) : driver_failed;
  }
}

template <class Body>
CUresult driver_call(const char *name, const Body &body) {
  return library_call(name, CUDA_ERROR_UNKNOWN, body);
}

// A number that the process has not used before.
uint64_t next_id();

// Handles are never reused, so a stale one is always noticed.
template <class Handle, class Object>
class HandleTable {
 public:
  explicit HandleTable(const char *noun, Status invalid = CUDA_ERROR_INVALID_HANDLE)
      : noun_(noun), invalid_(invalid) {}

  Handle add(Object object) {
    Handle handle;
    if constexpr (std::is_pointer_v<Handle>) {
      handle = reinterpret_cast<Handle>(uintptr_t{0x5100} << 32 | next_id() << 4);
    } else {
      handle = static_cast<Handle>(next_id());
    }
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object &at(Handle handle) {
    const auto found = objects_.find(handle);
    if (found == objects_.end()) fail(invalid_, "the %s was destroyed or never created", noun_);
    return found->second;
  }

  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
  }

  template <class Visitor>
  void for_each(const Visitor &visit) {
    for (auto &entry : objects_) visit(entry.second);
  }

  template <class Predicate>
  void remove_if(const Predicate &predicate) {
    for (auto entry = objects_.begin(); entry != objects_.end();) {
      entry = predicate(entry->second) ? objects_.erase(entry) : std::next(entry);
    }
  }

 private:
  const char *noun_;
  Status invalid_;
  std::unordered_map<Handle, Object> objects_;
};

}  // namespace simulator

// Deferred work, and the order that streams, events and waits give it.
//
// Order is a vector clock. It says both which work a wait must run, and whether two pieces of work
// that touch the same memory were ordered or only happened to run one after the other.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "context.h"

namespace simulator {

// One position in one stream.
struct Stamp {
  size_t slot = 0;
  uint64_t tick = 0;
};

// For each stream's slot, the last position known to come before.
class Clock {
 public:
  uint64_t operator[](size_t slot) const { return slot < ticks_.size() ? ticks_[slot] : 0; }
  size_t size() const { return ticks_.size(); }
  bool includes(Stamp stamp) const { return (*this)[stamp.slot] >= stamp.tick; }
  void join(const Clock &other);
  Stamp advance(size_t slot);

 private:
  std::vector<uint64_t> ticks_;
};

// When a piece of work happens.
struct Moment {
  const char *name;
  Stamp stamp;
  Clock clock;
};

using Action = std::function<void(const Moment &)>;

struct Work {
  Moment moment;
  Action action;
  size_t held_bytes;
};

struct Capture;

struct Stream {
  Context *context = nullptr;
  size_t slot = 0;
  uint64_t id = 0;
  bool blocking = false;
  bool open = false;
  bool polled = false;
  Clock clock;
  std::deque<Work> pending;
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> ends;  // what the next captured node depends on
};

Stream &open_stream(Context &context, bool blocking);
void close_streams(const Context &context);

// Resolves the special handles too, in the current context.
Stream &find_stream(CUstream handle);

// The stream for work that belongs to the current context.
Stream &current_stream(CUstream handle);

// Takes the next position in a stream, after all that the legacy stream's rules put before it.
Stamp advance(Stream &stream);

// `held_bytes` is host memory that is released only when the action runs. If the action fails, its
// context has a fault. In a capture the action becomes a node, and runs in each replay.
void enqueue(Stream &stream, const char *name, Action action, size_t held_bytes = 0);

Clock all_work_of(const Context &context);
bool is_pending(const Clock &clock);

// Runs work as a GPU may at any time. The program does not know, so this orders nothing.
void make_progress(const Clock &clock);

// Runs work that the program waits for, which all later work therefore follows.
void finish(const Clock &clock);

// Like finish, but also gives pooled memory back and fails if the context has a fault.
void synchronize(const Context &context, const Clock &clock);

}  // namespace simulator

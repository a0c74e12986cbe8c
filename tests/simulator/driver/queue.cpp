#include "queue.h"

#include <algorithm>

#include "call.h"
#include "capture.h"
#include "memory.h"

namespace simulator {
namespace {

// Bounds on the backlog of a program that never waits.
constexpr size_t max_pending_work = 1024;
constexpr size_t max_held_bytes = size_t{64} << 20;

auto &streams = *new std::deque<Stream>;  // by slot
auto &waited_for = *new Clock;
size_t total_held_bytes = 0;

void run_until(Stream &stream, uint64_t tick) {
  while (!stream.pending.empty() && stream.pending.front().moment.stamp.tick <= tick) {
    const Work work = std::move(stream.pending.front());
    stream.pending.pop_front();
    make_progress(work.moment.clock);
    total_held_bytes -= work.held_bytes;
    if (stream.context->fault != CUDA_SUCCESS) continue;
    try {
      work.action(work.moment);
    } catch (const Failure &failure) {
      report(work.moment.name, failure);
      stream.context->fault = static_cast<CUresult>(failure.status.value);
    }
  }
}

// Reusing the slots of finished streams keeps clocks short.
Stream &free_slot() {
  for (Stream &stream : streams) {
    if (!stream.open && !stream.capture && waited_for[stream.slot] >= stream.clock[stream.slot])
      return stream;
  }
  streams.emplace_back();
  streams.back().slot = streams.size() - 1;
  return streams.back();
}

}  // namespace

void Clock::join(const Clock &other) {
  if (size() < other.size()) ticks_.resize(other.size());
  for (size_t slot = 0; slot < other.size(); ++slot) {
    ticks_[slot] = std::max(ticks_[slot], other.ticks_[slot]);
  }
}

Stamp Clock::advance(size_t slot) {
  if (size() <= slot) ticks_.resize(slot + 1);
  return {slot, ++ticks_[slot]};
}

Stream &open_stream(Context &context, bool blocking) {
  Stream &stream = free_slot();
  stream.context = &context;
  stream.id = next_id();
  stream.blocking = blocking;
  stream.open = true;
  return stream;
}

void close_streams(const Context &context) {
  for (Stream &stream : streams) {
    if (stream.context == &context) stream.open = false;
  }
}

Stamp advance(Stream &stream) {
  const Stream *legacy = stream.context->legacy_stream;
  if (&stream == legacy) {
    for (const Stream &other : streams) {
      if (other.context == stream.context && other.blocking) stream.clock.join(other.clock);
    }
  } else if (stream.blocking) {
    stream.clock.join(legacy->clock);
  }
  stream.clock.join(waited_for);
  return stream.clock.advance(stream.slot);
}

void enqueue(Stream &stream, const char *name, Action action, size_t held_bytes) {
  if (stream.capture) return capture_work(stream, name, std::move(action));
  if (total_held_bytes > max_held_bytes) {
    for (const Stream &other : streams) make_progress(other.clock);
  } else if (stream.pending.size() >= max_pending_work) {
    run_until(stream, stream.pending.front().moment.stamp.tick);
  }
  const Stamp stamp = advance(stream);
  stream.pending.push_back({{name, stamp, stream.clock}, std::move(action), held_bytes});
  total_held_bytes += held_bytes;
}

Clock all_work_of(const Context &context) {
  Clock clock;
  for (const Stream &stream : streams) {
    if (stream.context == &context) clock.join(stream.clock);
  }
  return clock;
}

bool is_pending(const Clock &clock) {
  return std::any_of(streams.begin(), streams.end(), [&](const Stream &stream) {
    return !stream.pending.empty() && clock.includes(stream.pending.front().moment.stamp);
  });
}

void make_progress(const Clock &clock) {
  for (size_t slot = 0; slot < clock.size(); ++slot) run_until(streams[slot], clock[slot]);
}

void finish(const Clock &clock) {
  make_progress(clock);
  waited_for.join(clock);
}

void synchronize(const Context &context, const Clock &clock) {
  finish(clock);
  trim_pools(context);
  require_no_fault(context);
}

}  // namespace simulator

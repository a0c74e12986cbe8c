// Capturing streams into graphs, and what is forbidden meanwhile.
//
// Each refusal but that of an invalidated capture invalidates the captures that it conflicts with.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "queue.h"

namespace simulator {

struct Capture {
  uint64_t id;
  CUgraph graph;
  CUstreamCaptureMode mode;
  std::thread::id thread;
  std::vector<Stream *> streams;  // The first is where it began.
  bool invalidated = false;
  bool ended = false;
};

struct Event {
  void set(const Clock &work) { *this = {context, work}; }

  Context *context;
  Clock clock = {};
  bool polled = false;
  std::shared_ptr<Capture> capture = {};  // if it was last recorded in one
  std::vector<CUgraphNode> ends = {};
};

Event &find_event(CUevent handle);

// What enqueueing, recording and waiting do in a capture. Waiting may bring a stream into one.
void capture_work(Stream &stream, const char *name, Action action);
void capture_record(const Stream &stream, Event &event);
void capture_wait(Stream &stream, CUevent handle, bool external);

void refuse_if_capturing(const Stream &stream, const char *why);
void refuse_if_captured(const Event &event);
void refuse_if_any_is_capturing(const Context &context);
// The legacy stream would have to wait for a blocking stream that is being captured.
void refuse_if_implicit(const Stream &stream);

}  // namespace simulator

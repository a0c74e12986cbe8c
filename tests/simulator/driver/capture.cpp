#include "capture.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "graph.h"

namespace simulator {
namespace {

auto &captures = *new std::vector<std::shared_ptr<Capture>>;  // that have not ended
thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

// CUDA does not list its "potentially unsafe" calls, so this errs on the side of too many.
// clang-format off
constexpr std::string_view unsafe_calls[] = {
    "cuMemAlloc", "cuMemAllocManaged", "cuMemHostAlloc", "cuMemFree", "cuMemFreeHost",
    "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemFreeAsync", "cuMemGetInfo",
    "cuMemPoolCreate", "cuMemPoolDestroy", "cuMemPoolSetAttribute", "cuMemPoolTrimTo",
    "cuMemcpyHtoD", "cuMemcpyDtoH",
    "cuStreamSynchronize", "cuStreamQuery", "cuEventSynchronize", "cuEventQuery",
    "cuModuleLoadData", "cuModuleGetFunction", "cuModuleUnload",
    "cufftCreate", "cufftMakePlanMany64", "cufftDestroy", "cublasCreate", "cublasDestroy"};
// clang-format on

template <class Predicate>
bool invalidate_if(const Predicate &conflicts) {
  bool any = false;
  for (const auto &capture : captures) {
    if (conflicts(*capture)) any = capture->invalidated = true;
  }
  return any;
}

[[noreturn]] void invalidate(Capture &capture, CUresult status, const char *why) {
  capture.invalidated = true;
  fail(status, "%s", why);
}

Graph &graph_of(const Capture &capture) {
  if (capture.invalidated) decline(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return graphs.at(capture.graph);
}

void append(Stream &stream, Node node) {
  node.dependencies = stream.ends;
  stream.ends = {graph_of(*stream.capture).add(std::move(node))};
}

bool blocks(const Capture &capture, const Stream &stream) {
  return &stream == stream.context->legacy_stream &&
         std::any_of(capture.streams.begin(), capture.streams.end(), [&](const Stream *other) {
           return other->blocking && other->context == stream.context;
         });
}

CUstreamCaptureStatus status_of(const Stream &stream) {
  for (const auto &capture : captures) {
    if (blocks(*capture, stream)) decline(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  if (stream.capture == nullptr) return CU_STREAM_CAPTURE_STATUS_NONE;
  return stream.capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                     : CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

bool is_joined(const Capture &capture) {
  Graph &graph = graphs.at(capture.graph);
  std::set<CUgraphNode> reached;
  for (std::vector<CUgraphNode> waiting = capture.streams[0]->ends; !waiting.empty();) {
    const Node &node = graph.at(waiting.back());
    waiting.pop_back();
    if (!reached.insert(node.handle).second) continue;
    waiting.insert(waiting.end(), node.dependencies.begin(), node.dependencies.end());
  }
  return std::all_of(capture.streams.begin(), capture.streams.end(), [&](const Stream *stream) {
    return std::all_of(stream->ends.begin(), stream->ends.end(),
                       [&](CUgraphNode end) { return reached.count(end) != 0; });
  });
}

void end(const std::shared_ptr<Capture> &capture) {
  capture->ended = true;
  for (Stream *stream : capture->streams) {
    stream->capture = nullptr;
    stream->ends.clear();
  }
  captures.erase(std::find(captures.begin(), captures.end(), capture));
}

}  // namespace

void refuse_if_unsafe(const char *call) {
  if (captures.empty() || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  const std::string_view name(call), stem = name.substr(0, name.find("_v"));
  if (std::count(std::begin(unsafe_calls), std::end(unsafe_calls), stem) == 0) return;
  const bool banned = invalidate_if([](const Capture &capture) {
    if (capture.thread == std::this_thread::get_id()) {
      return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    }
    return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
  if (banned) fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "an unsafe call during a capture");
}

void refuse_if_capturing(const Stream &stream, const char *why) {
  if (stream.capture) invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, why);
}

void refuse_if_captured(const Event &event) {
  if (event.capture == nullptr) return;
  invalidate(*event.capture,
             event.capture->ended ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_CAPTURED_EVENT,
             "the event was last recorded in a capture");
}

void refuse_if_any_is_capturing(const Context &context) {
  const bool any = invalidate_if([&](const Capture &capture) {
    return std::any_of(capture.streams.begin(), capture.streams.end(),
                       [&](const Stream *stream) { return stream->context == &context; });
  });
  if (any) fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a stream of the context is being captured");
}

void refuse_if_implicit(const Stream &stream) {
  if (invalidate_if([&](const Capture &capture) { return blocks(capture, stream); })) {
    fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
         "the legacy stream is used while a blocking stream is being captured");
  }
}

void capture_work(Stream &stream, const char *name, Action action) {
  append(stream, {Node::work, {}, stream.context, name, std::move(action)});
}

void capture_record(const Stream &stream, Event &event) {
  graph_of(*stream.capture);
  event = {event.context, {}, false, stream.capture, stream.ends};
}

void capture_wait(Stream &stream, CUevent handle, bool external) {
  const Event &event = find_event(handle);
  if (external) {
    if (stream.capture == nullptr) fail(CUDA_ERROR_ILLEGAL_STATE, "the flag needs a capture");
    append(stream, {Node::wait, {}, nullptr, nullptr, {}, handle});
    return;
  }
  if (event.capture == nullptr) {
    invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
               "a captured stream waits for work outside its capture");
  }
  if (event.capture->ended) refuse_if_captured(event);
  graph_of(*event.capture);
  if (&stream == stream.context->legacy_stream) {
    invalidate(*event.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
               "the legacy stream cannot be captured");
  }
  if (stream.capture == nullptr) {
    stream.capture = event.capture;
    stream.capture->streams.push_back(&stream);
  } else if (stream.capture != event.capture) {
    event.capture->invalidated = true;
    invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE, "it would merge two captures");
  }
  for (CUgraphNode node : event.ends) {
    if (std::count(stream.ends.begin(), stream.ends.end(), node) == 0) stream.ends.push_back(node);
  }
}

void destroy_captures(const Context &context) {
  for (const auto &capture : std::vector(captures)) {
    if (capture->streams[0]->context == &context) end(capture);
  }
}

}  // namespace simulator

using namespace simulator;

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  return driver_call(__func__, [&] {
    if (required(mode) > CU_STREAM_CAPTURE_MODE_RELAXED) fail(CUDA_ERROR_INVALID_VALUE, "bad mode");
    std::swap(*mode, thread_mode);
  });
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  return driver_call(__func__, [&] {
    Stream &stream = current_stream(hStream);
    if (&stream == stream.context->legacy_stream) {
      fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the legacy stream cannot be captured");
    }
    if (stream.capture) fail(CUDA_ERROR_ILLEGAL_STATE, "the stream is being captured already");
    Graph graph;
    graph.context = stream.context;
    graph.being_captured = true;
    stream.capture = captures.emplace_back(std::make_shared<Capture>(Capture{
        next_id(), graphs.add(std::move(graph)), mode, std::this_thread::get_id(), {&stream}}));
  });
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph) {
  return driver_call(__func__, [&] {
    required(phGraph) = nullptr;
    const Stream &stream = find_stream(hStream);
    const std::shared_ptr<Capture> capture = stream.capture;
    if (capture == nullptr) fail(CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured");
    if (capture->streams[0] != &stream) {
      invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "it began in another stream");
    }
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
        capture->thread != std::this_thread::get_id()) {
      invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "it began on another thread");
    }
    const bool joined = is_joined(*capture);
    end(capture);
    if (capture->invalidated || !joined) graphs.remove(capture->graph);
    if (capture->invalidated) decline(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    if (!joined) fail(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "a forked stream was not joined");
    graphs.at(capture->graph).being_captured = false;
    *phGraph = capture->graph;
  });
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
  return driver_call(__func__, [&] { required(captureStatus) = status_of(find_stream(hStream)); });
}

CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus *captureStatus_out,
                                cuuint64_t *id_out, CUgraph *graph_out,
                                const CUgraphNode **dependencies_out,
#if CUDA_VERSION >= 13000
                                const CUgraphEdgeData **edgeData_out,
#endif
                                size_t *numDependencies_out) {
  return driver_call(__func__, [&] {
    const Stream &stream = find_stream(hStream);
#if CUDA_VERSION >= 13000
    if (edgeData_out != nullptr) fail(CUDA_ERROR_NOT_SUPPORTED, "edge data is not simulated");
#endif
    required(captureStatus_out) = status_of(stream);
    if (*captureStatus_out != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
    if (id_out != nullptr) *id_out = stream.capture->id;
    if (graph_out != nullptr) *graph_out = stream.capture->graph;
    if (dependencies_out != nullptr) *dependencies_out = stream.ends.data();
    if (numDependencies_out != nullptr) *numDependencies_out = stream.ends.size();
  });
}

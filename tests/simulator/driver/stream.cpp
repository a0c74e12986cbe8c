// The entry points for streams and events.
#include "../settings.h"
#include "call.h"
#include "capture.h"

namespace simulator {
namespace {

auto &streams = *new HandleTable<CUstream, Stream *>("stream");
auto &events = *new HandleTable<CUevent, Event>("event");

Stream &per_thread_stream(Context &context) {
  thread_local struct {
    uint64_t context_id;
    Stream *stream;
  } of_device[max_devices];
  auto &entry = of_device[context.device];
  if (entry.context_id != context.id) entry = {context.id, &open_stream(context, true)};
  return *entry.stream;
}

// A wait on the legacy stream covers the blocking streams too.
const Clock &work_of(Stream &stream) {
  refuse_if_capturing(stream, "it waits for or queries a stream that is being captured");
  refuse_if_implicit(stream);
  if (&stream == stream.context->legacy_stream) advance(stream);
  return stream.clock;
}

// Pending work is not ready when first asked about, and done the next time, so polling ends.
void poll(const Context &context, const Clock &clock, bool &polled) {
  require_no_fault(context);
  polled = !polled && is_pending(clock);
  if (polled) decline(CUDA_ERROR_NOT_READY);
  finish(clock);
  require_no_fault(context);
}

}  // namespace

Stream &find_stream(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return *current_context().legacy_stream;
  if (handle == CU_STREAM_PER_THREAD) return per_thread_stream(current_context());
  return *streams.at(handle);
}

Stream &current_stream(CUstream handle) {
  Stream &stream = find_stream(handle);
  require_current(*stream.context, "stream");
  refuse_if_implicit(stream);
  return stream;
}

Event &find_event(CUevent handle) { return events.at(handle); }

void destroy_streams_and_events(const Context &context) {
  close_streams(context);
  streams.remove_if([&](const Stream *stream) { return stream->context == &context; });
  events.remove_if([&](const Event &event) { return event.context == &context; });
}

}  // namespace simulator

using namespace simulator;

CUresult cuStreamCreate(CUstream *phStream, unsigned int Flags) {
  return driver_call(__func__, [&] {
    CUstream &handle = required(phStream);
    if (Flags > CU_STREAM_NON_BLOCKING) fail(CUDA_ERROR_INVALID_VALUE, "unknown flags %u", Flags);
    handle = streams.add(&open_stream(current_context(), Flags == CU_STREAM_DEFAULT));
  });
}

CUresult cuStreamDestroy(CUstream hStream) {
  return driver_call(__func__, [&] {
    streams.at(hStream)->open = false;
    streams.remove(hStream);
  });
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return driver_call(__func__, [&] {
    Stream &stream = find_stream(hStream);
    synchronize(*stream.context, work_of(stream));
  });
}

CUresult cuStreamQuery(CUstream hStream) {
  return driver_call(__func__, [&] {
    Stream &stream = find_stream(hStream);
    poll(*stream.context, work_of(stream), stream.polled);
  });
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx) {
  return driver_call(__func__, [&] { required(pctx) = handle_of(*find_stream(hStream).context); });
}

CUresult cuStreamGetId(CUstream hStream, unsigned long long *streamId) {
  return driver_call(__func__, [&] {
    const Stream &stream = find_stream(hStream);
    refuse_if_capturing(stream, "it asks for the id of a stream that is being captured");
    required(streamId) = stream.id;
  });
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned int Flags) {
  return driver_call(__func__, [&] {
    if (Flags > CU_EVENT_WAIT_EXTERNAL) fail(CUDA_ERROR_INVALID_VALUE, "unknown flags %u", Flags);
    Stream &stream = current_stream(hStream);
    if (Flags != 0 || stream.capture || events.at(hEvent).capture) {
      return capture_wait(stream, hEvent, Flags != 0);
    }
    stream.clock.join(events.at(hEvent).clock);
    advance(stream);
  });
}

CUresult cuEventCreate(CUevent *phEvent, unsigned int Flags) {
  return driver_call(__func__, [&] {
    CUevent &handle = required(phEvent);
    if (Flags > (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) {
      fail(CUDA_ERROR_INVALID_VALUE, "flags %u are not simulated", Flags);
    }
    handle = events.add({&current_context()});
  });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return driver_call(__func__, [&] { events.remove(hEvent); });
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return driver_call(__func__, [&] {
    Stream &stream = current_stream(hStream);
    Event &event = events.at(hEvent);
    require_current(*event.context, "event");
    if (stream.capture) return capture_record(stream, event);
    advance(stream);
    event.set(stream.clock);
  });
}

CUresult cuEventQuery(CUevent hEvent) {
  return driver_call(__func__, [&] {
    Event &event = events.at(hEvent);
    refuse_if_captured(event);
    poll(*event.context, event.clock, event.polled);
  });
}

CUresult cuEventSynchronize(CUevent hEvent) {
  return driver_call(__func__, [&] {
    const Event &event = events.at(hEvent);
    refuse_if_captured(event);
    synchronize(*event.context, event.clock);
  });
}

// Simulated work has no duration, so any two events that have happened are a millisecond apart.
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
  return driver_call(__func__, [&] {
    if (is_pending(events.at(hStart).clock) || is_pending(events.at(hEnd).clock)) {
      decline(CUDA_ERROR_NOT_READY);
    }
    required(pMilliseconds) = 1;
  });
}

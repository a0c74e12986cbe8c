/* The public executors, which are plain values, and what they stand for. */
#include <matc/run.h>
#include <string.h>

#include "core/settings.h"
#include "exec/run.h"
#include "expr/handle.h"

/* Kinds that the call which is given them reports, with the user's line. */
enum { BAD_THREADS = -1, BAD_STREAM = -2, BAD_SETTING = -3 };

mc_exec mc_host(void) { return (mc_exec){.kind = MC_EXEC_HOST}; }

mc_exec mc_host_threads(int threads) {
  return (mc_exec){.kind = threads < 0 ? BAD_THREADS : MC_EXEC_HOST, .threads = threads};
}

mc_exec mc_cuda(struct CUstream_st *stream) {
  return (mc_exec){.kind = MC_EXEC_CUDA, .stream = stream};
}

mc_exec mci_stream(const void *stream) { return mc_cuda((struct CUstream_st *)stream); }

mc_exec mci_stream_number(long number) {
  return number ? (mc_exec){.kind = BAD_STREAM} : mc_cuda(NULL);
}

mc_exec mc_auto(void) {
  const char *choice = mci_setting("MATC_EXECUTOR");
  if (!choice || strcmp(choice, "auto") == 0) return mci_cuda_usable() ? mc_cuda(NULL) : mc_host();
  if (strcmp(choice, "cuda") == 0) return mc_cuda(NULL);
  return strcmp(choice, "host") == 0 ? mc_host() : (mc_exec){.kind = BAD_SETTING};
}

const char *mc_exec_name(mc_exec exec) {
  return exec.kind == MC_EXEC_HOST ? "host" : exec.kind == MC_EXEC_CUDA ? "cuda" : "invalid";
}

mc_status mci_backend_of(mc_exec exec, const mci_backend **backend) {
  *backend = exec.kind == MC_EXEC_CUDA ? &mci_cuda_backend : &mci_host_backend;
  switch (exec.kind) {
    case MC_EXEC_HOST:
    case MC_EXEC_CUDA: return MC_OK;
    case BAD_THREADS:
      return mci_fail(MC_ERROR_VALUE, "an executor cannot have %d threads", exec.threads);
    case BAD_STREAM:
      return mci_fail(MC_ERROR_VALUE,
                      "the only integer that is an executor is 0, the default stream");
    case BAD_SETTING: return mci_fail(MC_ERROR_VALUE, "MATC_EXECUTOR must be host, cuda or auto");
    default:
      return mci_fail(MC_ERROR_VALUE, "the executor is not from mc_host, mc_cuda or mc_auto");
  }
}

mci_executor mci_own_executor(mci_device *device) {
  return (mci_executor){device ? &mci_cuda_backend : &mci_host_backend, *mci_own_queue(device),
                        mci_host_cores()};
}

mc_status mci_open_executor(mc_exec exec, mci_executor *executor) {
  *executor = mci_own_executor(NULL);
  MCI_TRY(mci_backend_of(exec, &executor->backend));
  if (exec.threads > 0) executor->threads = exec.threads;
  return exec.kind == MC_EXEC_CUDA ? mci_cuda_queue(exec.stream, &executor->queue) : MC_OK;
}

mc_status(mc_sync)(mc_exec exec) {
  const mci_consumer call = mci_begin("mc_sync");
  mci_executor executor;
  const mc_status status = mci_open_executor(exec, &executor);
  return mci_end(call, status == MC_OK ? mci_finish(&executor.queue) : status);
}

mc_device_properties(mc_device_info)(mc_exec exec) {
  const mci_consumer call = mci_begin("mc_device_info");
  mci_executor executor;
  mc_device_properties properties = {0};
  mc_status status = mci_open_executor(exec, &executor);
  if (status == MC_OK) status = executor.backend->properties(executor.queue.device, &properties);
  return mci_end(call, status) == MC_OK ? properties
                                        : (mc_device_properties){.status = (int32_t)status};
}

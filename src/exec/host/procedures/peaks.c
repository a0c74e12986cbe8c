/* Measuring peaks and thinning them out, on the host. */
#include "kernels/peaks.h"

#include <string.h>

#include "exec/host/parallel.h"
#include "exec/procedure.h"
#include "expr/order.h"

enum { GRAIN = 1024 };

typedef struct {
  const mci_procedure_memory *memory;
  pyramid signal;
  int level;
} job;

static void summarize(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  for (int64_t at = begin; at < end; at++) summarize_block(work->signal, work->level, at);
}

static void measure(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  const int64_t *peaks = work->memory->inputs[0];
  f64 *prominences = work->memory->outputs[0], *widths = work->memory->outputs[1];
  for (int64_t i = begin; i < end; i++)
    measure_peak(work->signal, peaks[i], prominences + i, widths + i);
}

static void thin_out(const mci_procedure_memory *memory, int64_t count, int64_t distance) {
  const int64_t *peaks = memory->inputs[0], *order = memory->inputs[2];
  bool *kept = memory->outputs[0];
  memset(kept, true, (size_t)count);
  for (int64_t rank = count - 1; rank >= 0; rank--) {
    const int64_t peak = order[rank];
    if (!kept[peak]) continue;
    for (int64_t i = peak - 1; i >= 0 && peaks[peak] - peaks[i] < distance; i--) kept[i] = false;
    for (int64_t i = peak + 1; i < count && peaks[i] - peaks[peak] < distance; i++) kept[i] = false;
  }
}

static mc_status load(const mci_executor *executor, const mci_procedure_call *call,
                      mci_resource **loaded, size_t *scratch_bytes) {
  (void)executor, (void)loaded;
  if (!call->settings[MCI_PEAK_DISTANCE_AT])
    *scratch_bytes = (size_t)call->inputs[1].count / (PEAK_FAN - 1) * sizeof(extremes);
  return MC_OK;
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  const int64_t peaks = call->inputs[0].count, length = call->inputs[1].count;
  if (call->settings[MCI_PEAK_DISTANCE_AT]) {
    thin_out(memory, peaks, call->settings[MCI_PEAK_DISTANCE_AT]);
    return MC_OK;
  }
  job work = {memory, {memory->inputs[1], memory->scratch, length}, 1};
  for (; entries_in_level(length, work.level); work.level++) {
    mci_parallel_for(executor->threads, entries_in_level(length, work.level), GRAIN, summarize,
                     &work);
  }
  mci_balanced_for(executor->threads, peaks, GRAIN, measure, &work);
  return MC_OK;
}

const mci_procedure mci_host_peaks = {.load = load, .run = run};

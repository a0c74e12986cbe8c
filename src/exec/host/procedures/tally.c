/* See numerics/statistics/tally.h. A long row is cut into parts that each have totals of their own.
 * Their number follows from the shape, so the order of a sum does not depend on the threads. */
#include <string.h>

#include "exec/host/parallel.h"
#include "exec/procedure.h"

enum { MOST_PARTS = 32, LEAST_PART = 1 << 15, VALUES_FOR_A_BIN = 16 };

typedef union {
  uint64_t whole; /* It wraps. */
  double real;
} total;

typedef struct {
  int64_t rows, length, bins, parts;
  bool real;
  const int32_t *numbers;
  const total *weights;
  total *partial, *totals;
} tally;

static tally tally_of(const mci_procedure_call *call) {
  const mc_shape *shape = &call->inputs[0].shape;
  tally work = {.length = shape->dim[shape->rank - 1], .real = call->outputs[0].dtype == MC_F64};
  work.rows = call->inputs[0].count / work.length;
  work.bins = call->outputs[0].count / work.rows;
  const int64_t least = mci_max(LEAST_PART, VALUES_FOR_A_BIN * work.bins);
  work.parts = mci_max(1, mci_min(MOST_PARTS / work.rows, work.length / least));
  return work;
}

static mc_status load(const mci_executor *executor, const mci_procedure_call *call,
                      mci_resource **loaded, size_t *scratch_bytes) {
  (void)executor, (void)loaded;
  const tally work = tally_of(call);
  if (work.parts > 1)
    *scratch_bytes = (size_t)(work.parts * call->outputs[0].count) * sizeof(total);
  return MC_OK;
}

static inline void add(total *to, total value, bool real) {
  if (real) {
    to->real += value.real;
  } else {
    to->whole += value.whole;
  }
}

static void tally_parts(const void *context, int64_t begin, int64_t end) {
  const tally work = *(const tally *)context;
  const int64_t step = mci_divide_up(work.length, work.parts);
  for (int64_t unit = begin; unit < end; unit++) {
    total *totals = memset(work.partial + unit * work.bins, 0, (size_t)work.bins * sizeof *totals);
    const int64_t row = unit / work.parts * work.length, first = unit % work.parts * step;
    for (int64_t i = row + first, stop = row + mci_min(first + step, work.length); i < stop; i++) {
      /* Another thread may have changed a tensor since its largest integer was found. */
      const uint32_t bin = (uint32_t)work.numbers[i];
      if (bin < work.bins)
        add(&totals[bin], work.weights ? work.weights[i] : (total){1}, work.real);
    }
  }
}

static void join_parts(const void *context, int64_t begin, int64_t end) {
  const tally *work = context;
  for (int64_t at = begin; at < end; at++) {
    const total *first =
        work->partial + at / work->bins * work->parts * work->bins + at % work->bins;
    work->totals[at] = *first;
    for (int64_t part = 1; part < work->parts; part++)
      add(&work->totals[at], first[part * work->bins], work->real);
  }
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  tally work = tally_of(call);
  work.numbers = memory->inputs[0];
  work.weights = memory->inputs[1];
  work.totals = memory->outputs[0];
  work.partial = work.parts > 1 ? memory->scratch : work.totals;
  mci_balanced_for(executor->threads, work.rows * work.parts,
                   mci_divide_up(LEAST_PART, work.length / work.parts), tally_parts, &work);
  if (work.parts > 1)
    mci_parallel_for(executor->threads, work.rows * work.bins, LEAST_PART / work.parts, join_parts,
                     &work);
  return MC_OK;
}

const mci_procedure mci_host_tally = {.load = load, .run = run};

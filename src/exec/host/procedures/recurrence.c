/* Recursive filters on the host. Each channel is one lane of a vector, and is filtered from its
 * first sample to its last, so its bits depend on no other channel, thread or width of vector. */
#include "exec/recurrence.h"

#include <string.h>

#include "exec/host/parallel.h"
#include "exec/host/processor.h"

enum {
  WIDEST_VECTOR = 32, /* bytes */
  TILE = 128,         /* samples */
  /* Where channels are adjacent in memory, a band of groups takes a few samples in turn. */
  BAND_GROUPS = 128,
  BAND_TILE = 16,
  HELD_STATES = 8, /* as many as stay in registers */
  THREAD_WORK = 1 << 14
};

/* A group is the channels of one vector. Each has room for its states in the scratch. */
typedef struct {
  mci_recurrence filter;
  void *scratch;
} filtering;

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

#define TARGET
#define VECTOR_BYTES 16
#define REAL float
#define NAMED(name) name##_narrow_f32
#include "exec/host/procedures/recurrence_lanes.h"
#define REAL double
#define NAMED(name) name##_narrow_f64
#include "exec/host/procedures/recurrence_lanes.h"
#undef TARGET
#undef VECTOR_BYTES

#ifdef __x86_64__
#define TARGET __attribute__((target("avx2")))
#else
#define TARGET
#endif
#define VECTOR_BYTES 32
#define REAL float
#define NAMED(name) name##_wide_f32
#include "exec/host/procedures/recurrence_lanes.h"
#define REAL double
#define NAMED(name) name##_wide_f64
#include "exec/host/procedures/recurrence_lanes.h"

static mc_status load(const mci_executor *executor, const mci_procedure_call *call,
                      mci_resource **loaded, size_t *scratch_bytes) {
  (void)executor, (void)loaded;
  const mci_recurrence filter = mci_recurrence_of(call, &(mci_procedure_memory){0});
  const int64_t lanes = WIDEST_VECTOR / mci_dtype_bytes(mci_real_dtype(filter.dtype));
  *scratch_bytes = (size_t)(mci_divide_up(filter.outer * filter.inner, lanes) * lanes *
                            filter.sections * filter.order * mci_dtype_bytes(filter.dtype));
  return MC_OK;
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  static mci_range_task *const tasks[2][2] = {{filter_groups_narrow_f32, filter_groups_narrow_f64},
                                              {filter_groups_wide_f32, filter_groups_wide_f64}};
  const filtering job = {mci_recurrence_of(call, memory), memory->scratch};
  const mci_recurrence *filter = &job.filter;
  const mc_dtype real = mci_real_dtype(filter->dtype);
  const int64_t channels = filter->outer * filter->inner;
  const int64_t narrow_lanes = WIDEST_VECTOR / 2 / mci_dtype_bytes(real);
  const int64_t grain = THREAD_WORK / filter->length / (filter->sections * filter->order) + 1;
  const bool wide = mci_usable_vector_bytes() >= WIDEST_VECTOR;
  mci_parallel_for(executor->threads, mci_divide_up(channels, narrow_lanes << wide), grain,
                   tasks[wide][real == MC_F64], &job);
  return MC_OK;
}

const mci_procedure mci_host_recurrence = {.load = load, .run = run};

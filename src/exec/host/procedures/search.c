/* Searches of sorted rows on the host. Several bisections go in step and without branches, so that
 * their loads overlap. */
#include "exec/host/parallel.h"
#include "exec/procedure.h"
#include "expr/order.h"
#include "kernels/order.h"

enum { ABREAST = 16, GRAIN = 2048 };

#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct {
  mc_dtype dtype;
  bool right;
  int64_t length, share;
  const void *rows, *values;
  int64_t *positions;
} job;

SPECIALIZED bool precedes(mc_dtype dtype, const void *a, int64_t i, const void *b, int64_t j) {
  const f32 *a32 = a, *b32 = b;
  const f64 *a64 = a, *b64 = b;
  switch (dtype) {
    case MC_I32: return ((const int32_t *)a)[i] < ((const int32_t *)b)[j];
    case MC_U32: return ((const uint32_t *)a)[i] < ((const uint32_t *)b)[j];
    case MC_I64: return ((const int64_t *)a)[i] < ((const int64_t *)b)[j];
    case MC_U64: return ((const uint64_t *)a)[i] < ((const uint64_t *)b)[j];
    case MC_F32: return !(a32[i] >= b32[j]) & !__builtin_isnan(a32[i]);
    case MC_F64: return !(a64[i] >= b64[j]) & !__builtin_isnan(a64[i]);
    case MC_C64: return COMPLEX_PRECEDES(a32[2 * i], a32[2 * i + 1], b32[2 * j], b32[2 * j + 1]);
    default: return COMPLEX_PRECEDES(a64[2 * i], a64[2 * i + 1], b64[2 * j], b64[2 * j + 1]);
  }
}

SPECIALIZED void search_as(mc_dtype dtype, const job *work, int64_t begin, int64_t end) {
  while (begin < end) {
    const int64_t row = begin / work->share, first = row * work->length;
    const int64_t count = mci_min(mci_min(end, (row + 1) * work->share) - begin, ABREAST);
    int64_t low[ABREAST] = {0};
    for (int64_t choices = work->length + 1; choices > 1; choices -= choices / 2) {
      const int64_t half = choices / 2;
      for (int64_t i = 0; i < count; i++) {
        const int64_t last = first + low[i] + half - 1;
        const bool beyond = work->right
                                ? !precedes(dtype, work->values, begin + i, work->rows, last)
                                : precedes(dtype, work->rows, last, work->values, begin + i);
        low[i] += half & -(int64_t)beyond;
      }
    }
    for (int64_t i = 0; i < count; i++) work->positions[begin++] = low[i];
  }
}

static void search(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  switch (work->dtype) {
    case MC_I32: search_as(MC_I32, work, begin, end); break;
    case MC_U32: search_as(MC_U32, work, begin, end); break;
    case MC_I64: search_as(MC_I64, work, begin, end); break;
    case MC_U64: search_as(MC_U64, work, begin, end); break;
    case MC_F32: search_as(MC_F32, work, begin, end); break;
    case MC_F64: search_as(MC_F64, work, begin, end); break;
    case MC_C64: search_as(MC_C64, work, begin, end); break;
    default: search_as(MC_C128, work, begin, end); break;
  }
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  const mci_procedure_array *rows = call->inputs;
  const int64_t length = rows->shape.dim[rows->shape.rank - 1], count = call->inputs[1].count;
  const job work = {.dtype = rows->dtype,
                    .right = call->settings[MCI_SEARCH_RIGHT_AT],
                    .length = length,
                    .share = count / (rows->count / length),
                    .rows = memory->inputs[0],
                    .values = memory->inputs[1],
                    .positions = memory->outputs[0]};
  mci_balanced_for(executor->threads, count, GRAIN, search, &work);
  return MC_OK;
}

const mci_procedure mci_host_search = {.run = run};

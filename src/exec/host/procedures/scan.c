/* Scans on the host. The axis is cut into chunks of one length, and an element's result is the join
 * of two totals: that of the earlier chunks, and that of its own chunk so far. One thread finds
 * both in one pass. Threads that share an axis first find the chunks' totals, and get the same
 * bits. */
#include "exec/scan.h"

#include <math.h>

#include "exec/host/parallel.h"

enum {
  CHUNK = 1000, /* Chunks that are read abreast then fall in different sets of the cache. */
  ABREAST = 4,
  STRIP = 512, /* A track is this many columns of one line. */
  WIDE = 8,    /* Fewer columns are taken one by one. */
  MANY_TRACKS = 256,
  GRAIN = 32768 /* elements */
};

typedef struct job job;

typedef struct {
  mci_range_task *find_totals, *scan_rows;
  void (*scan_chunks)(const job *, int64_t track, int64_t begin, int64_t end);
} loops;

struct job {
  mci_scan scan;
  int64_t strips, chunks;
  const loops *loops;
  const void *input;
  void *output, *totals; /* [lines, chunks, columns] */
};

typedef struct {
  int64_t first, first_total, width;
} piece;

static inline piece piece_of(const job *work, int64_t track, int64_t chunk) {
  const mci_scan *scan = &work->scan;
  const int64_t line = work->strips == 1 ? track : track / work->strips;
  const int64_t column = (track - line * work->strips) * STRIP;
  return (piece){(line * scan->length + chunk * CHUNK) * scan->columns + column,
                 (line * work->chunks + chunk) * scan->columns + column,
                 mci_min(STRIP, scan->columns - column)};
}

#define SPECIALIZED static inline __attribute__((always_inline))
#define JOINED(name, operation, part, parts) name##_##operation##_##part##_##parts
#define KIND(...) JOINED(__VA_ARGS__)
#define NAMED(name) KIND(name, OPERATION, PART, FLOAT_PARTS)

/* NOLINTBEGIN(bugprone-suspicious-include,readability-duplicate-include) */
#define PART u64
#define FLOAT_PARTS 0
#define OPERATION SCAN_SUM
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_PRODUCT
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_GREATEST
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_LEAST
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART i32
#define FLOAT_PARTS 0
#define OPERATION SCAN_GREATEST
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_LEAST
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART i64
#define FLOAT_PARTS 0
#define OPERATION SCAN_GREATEST
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_LEAST
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART f32
#define FLOAT_PARTS 1
#define OPERATION SCAN_SUM
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_PRODUCT
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_GREATEST
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_LEAST
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART f64
#define FLOAT_PARTS 1
#define OPERATION SCAN_SUM
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_PRODUCT
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_GREATEST
#include "exec/host/procedures/scan_loops.inc"
#define OPERATION SCAN_LEAST
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART f32
#define FLOAT_PARTS 2
#define OPERATION SCAN_PRODUCT
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS

#define PART f64
#define FLOAT_PARTS 2
#define OPERATION SCAN_PRODUCT
#include "exec/host/procedures/scan_loops.inc"
#undef PART
#undef FLOAT_PARTS
/* NOLINTEND(bugprone-suspicious-include,readability-duplicate-include) */

static const loops *const loops_of[MCI_DTYPE_COUNT][MCI_SCAN_LEAST + 1] = {
    [MC_U64] = {&KIND(loops, SCAN_SUM, u64, 0), &KIND(loops, SCAN_PRODUCT, u64, 0),
                &KIND(loops, SCAN_GREATEST, u64, 0), &KIND(loops, SCAN_LEAST, u64, 0)},
    [MC_I32] = {[MCI_SCAN_GREATEST] = &KIND(loops, SCAN_GREATEST, i32, 0),
                &KIND(loops, SCAN_LEAST, i32, 0)},
    [MC_I64] = {[MCI_SCAN_GREATEST] = &KIND(loops, SCAN_GREATEST, i64, 0),
                &KIND(loops, SCAN_LEAST, i64, 0)},
    [MC_F32] = {&KIND(loops, SCAN_SUM, f32, 1), &KIND(loops, SCAN_PRODUCT, f32, 1),
                &KIND(loops, SCAN_GREATEST, f32, 1), &KIND(loops, SCAN_LEAST, f32, 1)},
    [MC_F64] = {&KIND(loops, SCAN_SUM, f64, 1), &KIND(loops, SCAN_PRODUCT, f64, 1),
                &KIND(loops, SCAN_GREATEST, f64, 1), &KIND(loops, SCAN_LEAST, f64, 1)},
    [MC_C64] = {[MCI_SCAN_PRODUCT] = &KIND(loops, SCAN_PRODUCT, f32, 2)},
    [MC_C128] = {[MCI_SCAN_PRODUCT] = &KIND(loops, SCAN_PRODUCT, f64, 2)},
};

static void scan_tracks(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  for (int64_t track = begin; track < end; track++)
    work->loops->scan_chunks(work, track, 0, work->chunks);
}

static void scan_shared_tracks(const void *context, int64_t begin, int64_t end) {
  const job *work = context;
  for (int64_t track = begin / work->chunks; track * work->chunks < end; track++) {
    const int64_t first = track * work->chunks;
    work->loops->scan_chunks(work, track, mci_max(begin - first, 0),
                             mci_min(end - first, work->chunks));
  }
}

static job job_of(const mci_procedure_call *call) {
  const mci_scan scan = mci_scan_of(call);
  return (job){.scan = scan,
               .strips = mci_divide_up(scan.columns, STRIP),
               .chunks = mci_divide_up(scan.length, CHUNK),
               .loops = loops_of[scan.dtype][scan.kind]};
}

static bool can_share_tracks(const job *work) {
  const mci_scan *scan = &work->scan;
  return work->chunks > 1 && scan->lines * work->strips < MANY_TRACKS &&
         scan->lines * scan->length * scan->columns >= (int64_t)4 * GRAIN;
}

static mc_status load(const mci_executor *executor, const mci_procedure_call *call,
                      mci_resource **loaded, size_t *scratch_bytes) {
  (void)executor, (void)loaded;
  const job work = job_of(call);
  if (can_share_tracks(&work)) {
    *scratch_bytes =
        (size_t)(work.scan.lines * work.chunks * work.scan.columns) * MCI_SCAN_TOTAL_BYTES;
  }
  return MC_OK;
}

static mc_status run(const mci_executor *executor, const mci_procedure_call *call,
                     mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)loaded;
  job work = job_of(call);
  work.input = memory->inputs[0];
  work.output = memory->outputs[0];
  work.totals = memory->scratch;
  const int64_t tracks = work.scan.lines * work.strips, width = mci_min(work.scan.columns, STRIP);
  if (tracks < executor->threads && can_share_tracks(&work)) {
    const int64_t units = tracks * work.chunks, grain = GRAIN / (CHUNK * width);
    mci_parallel_for(executor->threads, units, grain, work.loops->find_totals, &work);
    mci_parallel_for(executor->threads, units, grain, scan_shared_tracks, &work);
  } else {
    mci_balanced_for(executor->threads, tracks, mci_divide_up(GRAIN, work.scan.length * width),
                     width == 1 && work.chunks == 1 ? work.loops->scan_rows : scan_tracks, &work);
  }
  return MC_OK;
}

const mci_procedure mci_host_scan = {.load = load, .run = run};

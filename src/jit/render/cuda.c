/* CUDA's loop shapes. Threads stride over the grid, so no size meets a grid limit.
 *
 * A map gives each thread one element at a time. A reduction gives each result a team: the block's
 * x threads, which read neighbouring terms and then combine through shared memory in a fixed order.
 * Where it is the results that are neighbours in memory, a team is one thread. */
#include "jit/render/render.h"

enum {
  BLOCK_THREADS = 256,
  MAX_BLOCKS = 1 << 16,
  WANTED_THREADS = 1 << 18, /* about what a large card holds at once */
  LEAST_TERMS = 32,         /* for each thread of a split reduction */
  TEAM_TERMS = 4,           /* for each member of a team, where there are so many */
};

static bool keeps_rows(double rows, double length) {
  return length <= 65536 && (rows >= 128 || length <= BLOCK_THREADS * LEAST_TERMS);
}

static int64_t result_count(const mci_kernel *kernel) {
  return mci_iterations(kernel, 0, kernel->outer_count);
}

static int64_t term_count(const mci_kernel *kernel) {
  return mci_iterations(kernel, kernel->outer_count, kernel->loop_count);
}

static int64_t team_size(const mci_kernel *kernel) {
  int64_t size = 1;
  while (kernel->along_inner && size < BLOCK_THREADS && size * TEAM_TERMS < term_count(kernel))
    size *= 2;
  return size;
}

static int64_t chunks(const mci_kernel *kernel) {
  const int64_t team = team_size(kernel);
  return mci_min(WANTED_THREADS / team / result_count(kernel),
                 term_count(kernel) / team / LEAST_TERMS);
}

static const char *parameter(mci_renderer *renderer, const char *type, const char *name,
                             int number) {
  (void)number;
  return MCI_TEXT(renderer, "%s const %s", type, name);
}

static const char *element(mci_renderer *renderer, int buffer, int form, int extra, mci_part part) {
  return mci_element_text(renderer, buffer, form,
                          extra == MCI_NOTHING ? "" : MCI_TEXT(renderer, " + v%d", extra), part);
}

static const char *load_text(mci_renderer *renderer, const mci_instruction *load) {
  return element(renderer, load->buffer, load->form, load->operands[0], (mci_part)load->part);
}

static const char *index_text(mci_renderer *renderer, const mci_instruction *index) {
  return MCI_TEXT(renderer, "(%s)(%s)", mci_type_name(index->dtype),
                  mci_form_value(renderer, index->form));
}

static void write_store(mci_renderer *renderer, const mci_store *store) {
  const char *guard =
      store->guard == MCI_NOTHING ? "" : MCI_TEXT(renderer, "if (v%d) ", store->guard);
  for (int i = 0; i < 2 && store->values[i] != MCI_NOTHING; i++) {
    const mci_part part = store->values[1] == MCI_NOTHING ? MCI_WHOLE
                          : i                             ? MCI_IMAG_PART
                                                          : MCI_REAL_PART;
    mci_line(renderer, "%s%s = v%d;", guard,
             element(renderer, store->buffer, store->form, store->extra, part), store->values[i]);
  }
}

static void begin(mci_renderer *renderer) { mci_include(renderer, "kernels/scalar.h"); }

/* Turns a flat position into those of some loops. Dividing in 32 bits is several times faster. */
static void write_positions(mci_renderer *renderer, const char *flat, int first, int end) {
  const char *type = mci_iterations(renderer->kernel, first, end) <= UINT32_MAX ? "u32" : "u64";
  for (int loop = end - 1; loop > first; loop--) {
    const char *extent = mci_extent(renderer, loop);
    mci_line(renderer, "const %s rest%d = (%s)%s / (%s)%s;", type, loop, type, flat, type, extent);
    mci_line(renderer, "const i64 i%d = (%s)%s - rest%d * (%s)%s;", loop, type, flat, loop, type,
             extent);
    flat = MCI_TEXT(renderer, "rest%d", loop);
  }
  mci_line(renderer, "const i64 i%d = %s;", first, flat);
}

static void write_map(mci_renderer *renderer, const char *results) {
  mci_open_block(renderer,
                 "for (i64 result = (i64)blockIdx.x * blockDim.x + threadIdx.x; result < %s; "
                 "result += (i64)gridDim.x * blockDim.x)",
                 results);
  write_positions(renderer, "result", 0, renderer->kernel->outer_count);
  mci_write_stores(renderer);
  mci_close_block(renderer);
}

static mci_tuple shared_state(mci_renderer *renderer, mci_tuple state, const char *seat) {
  for (int i = 0; i < state.count; i++)
    state.values[i] = MCI_TEXT(renderer, "((v%s *)shared[%d])[%s]", state.types[i], i, seat);
  return state;
}

/* Leaves the team's result with each of its members. */
static void combine_team(mci_renderer *renderer, int id) {
  mci_tuple total = mci_total_of(renderer, id, "");
  total.count = mci_reducer_of(renderer, id)->width;
  mci_write_copy(renderer, shared_state(renderer, total, "seat"), total);
  mci_line(renderer, "__syncthreads();");
  mci_open_block(renderer, "for (u32 half = blockDim.x / 2; half > 0; half /= 2)");
  mci_open_block(renderer, "if (threadIdx.x < half)");
  mci_write_combine(renderer, id, total, shared_state(renderer, total, "seat + half"));
  mci_write_copy(renderer, shared_state(renderer, total, "seat"), total);
  mci_close_block(renderer);
  mci_line(renderer, "__syncthreads();");
  mci_close_block(renderer);
  mci_write_copy(renderer, total, shared_state(renderer, total, "seat - threadIdx.x"));
  mci_line(renderer, "__syncthreads();");
}

static void write_sweep(mci_renderer *renderer, int sweep) {
  const mci_kernel *kernel = renderer->kernel;
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    mci_write_start(renderer, id, mci_total_of(renderer, id, ""), true);
  }
  mci_open_block(renderer, "for (i64 first = threadIdx.x; first < terms; first += %d * blockDim.x)",
                 MCI_BLOCK_TERMS);
  mci_line(renderer, "const i64 last = LEAST(first + %d * blockDim.x, terms);", MCI_BLOCK_TERMS);
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    mci_write_start(renderer, id, mci_part_of(renderer, id, ""), true);
  }
  mci_open_block(renderer, "for (i64 term = first; term < last; term += blockDim.x)");
  write_positions(renderer, "term", kernel->outer_count, kernel->loop_count);
  mci_write_values(renderer, ~UINT64_C(0));
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    mci_write_accumulate(renderer, id, mci_part_of(renderer, id, ""), NULL);
  }
  mci_close_block(renderer);
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    mci_write_fold(renderer, id, mci_part_of(renderer, id, ""));
  }
  mci_close_block(renderer);
  if (team_size(kernel) == 1) return;
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    combine_team(renderer, id);
  }
}

static void write_reduction(mci_renderer *renderer, const char *results) {
  const mci_kernel *kernel = renderer->kernel;
  if (team_size(kernel) > 1) {
    mci_line(renderer, "__shared__ u64 shared[2][%d];", BLOCK_THREADS);
    mci_line(renderer, "const u32 seat = threadIdx.y * blockDim.x + threadIdx.x;");
  }
  mci_open_block(renderer,
                 "for (i64 base = (i64)blockIdx.x * blockDim.y; base < %s; base += (i64)gridDim.x "
                 "* blockDim.y)",
                 results);
  /* A team beyond the last result has no terms, but must still meet the others at the barriers. */
  mci_line(renderer, "const bool busy = base + threadIdx.y < %s;", results);
  mci_line(renderer, "const i64 result = busy ? base + threadIdx.y : base;");
  write_positions(renderer, "result", 0, kernel->outer_count);
  const char *terms = mci_extent(renderer, kernel->outer_count);
  for (int loop = kernel->outer_count + 1; loop < kernel->loop_count; loop++) {
    terms = MCI_TEXT(renderer, "%s * %s", terms, mci_extent(renderer, loop));
  }
  mci_line(renderer, "const i64 terms = busy ? %s : 0;", terms);
  for (int sweep = 0; sweep < kernel->sweeps; sweep++) {
    mci_mark_sweep(kernel, sweep, renderer->needed);
    mci_write_values(renderer, mci_first_loops(kernel->outer_count));
    write_sweep(renderer, sweep);
  }
  mci_mark_sweep(kernel, kernel->sweeps, renderer->needed);
  if (mci_stores_in_sweep(kernel)) {
    mci_write_values(renderer, mci_first_loops(kernel->outer_count));
    mci_open_block(renderer, "for (i64 term = threadIdx.x; term < terms; term += blockDim.x)");
    write_positions(renderer, "term", kernel->outer_count, kernel->loop_count);
  } else {
    mci_open_block(renderer, "if (busy && threadIdx.x == 0)");
  }
  mci_write_stores(renderer);
  mci_close_block(renderer);
  mci_close_block(renderer);
}

static const char *write_kernel(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int64_t results = result_count(kernel), team = team_size(kernel);
  (kernel->sweeps ? write_reduction : write_map)(renderer,
                                                 mci_size_argument(renderer, "results", results));
  const int64_t teams = mci_min(BLOCK_THREADS / team, kernel->sweeps ? results : BLOCK_THREADS);
  renderer->source.launch =
      (mci_launch){.grid = {(unsigned)mci_min(mci_divide_up(results, teams), MAX_BLOCKS), 1, 1},
                   .block = {(unsigned)(kernel->sweeps ? team : teams),
                             (unsigned)(kernel->sweeps ? teams : 1), 1}};
  return MCI_TEXT(renderer,
                  "extern \"C\" __global__ void __launch_bounds__(%d) " MCI_KERNEL_NAME
                  "(\n    %s) {",
                  BLOCK_THREADS, mci_join(renderer, &renderer->parameters, ",\n    "));
}

const mci_loop_shapes mci_cuda_shapes = {.keeps_rows = keeps_rows,
                                         .chunks = chunks,
                                         .parameter = parameter,
                                         .load = load_text,
                                         .index = index_text,
                                         .store = write_store,
                                         .begin = begin,
                                         .kernel = write_kernel};

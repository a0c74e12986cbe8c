/* A batch is cut into blocks of rows, which threads hand to FFTW where they lie. */
#include <stdlib.h>

#include "core/error.h"
#include "core/shape.h"
#include "exec/host/fft_methods.h"
#include "exec/host/fft_pairs.h"
#include "exec/host/fftw.h"
#include "exec/host/parallel.h"

enum {
  BLOCK_POINTS = 4096, /* enough that the cost of a call to FFTW does not show */
  GRAIN_POINTS = 8192,
  CODELET_LENGTH = 64, /* FFTW reads a row this short in one go */
  CACHE_LINE = 64,
  FETCH_BYTES = 1 << 20,
  FETCH_STREAMS = 4, /* The processor looks ahead only so far in each. */
  /* An address is a multiple of the smallest real type's size. */
  REMAINDERS = MCI_FFTW_ALIGNMENT / sizeof(float),
  ALIGNMENTS = REMAINDERS * REMAINDERS
};

/* The blocks form a grid: the batch axes, with the last one counted in blocks. */
typedef struct {
  mci_host_fft_plan base;
  mci_fft fft;
  int rank;
  struct {
    int64_t size;
    mci_fft_sides step;
  } axes[MC_MAX_RANK];
  int64_t blocks, block_rows;
  int64_t tail_rows; /* in the short block that ends the last axis, or zero */
  /* Rows need not be aligned alike (those of a half spectrum seldom are), so there is a plan for
   * each alignment that occurs. */
  void *full_plans[ALIGNMENTS], *tail_plans[ALIGNMENTS];
  bool paired; /* `fft` is then the complex problem that stands for a real one. */
  mci_pair_roots roots;
} direct_plan;

static void lay_out_blocks(direct_plan *plan) {
  const mci_fft *fft = &plan->fft;
  const mci_fft_sides bytes = mci_fft_element_bytes(fft);
  plan->rank = (int)mci_max(fft->batch_rank, 1);
  plan->axes[0].size = plan->blocks = plan->block_rows = 1;
  for (int axis = 0; axis < fft->batch_rank; axis++) {
    const int64_t size = fft->batch[axis].size;
    int64_t rows = 1;
    if (axis == fft->batch_rank - 1) {
      rows = plan->block_rows = mci_min(size, mci_divide_up(BLOCK_POINTS, fft->length));
      plan->tail_rows = size % rows;
    }
    plan->axes[axis].size = mci_divide_up(size, rows);
    plan->axes[axis].step = (mci_fft_sides){rows * fft->batch[axis].input_stride * bytes.input,
                                            rows * fft->batch[axis].output_stride * bytes.output};
    plan->blocks *= plan->axes[axis].size;
  }
}

/* Numbers the alignment of a block, from its offsets to the first elements. Where those may be
 * anywhere, one plan has to serve for all. */
static size_t alignment_at(const direct_plan *plan, mci_fft_sides offsets) {
  if (!plan->fft.aligned) return 0;
  return (uint64_t)offsets.input / sizeof(float) % REMAINDERS * REMAINDERS +
         (uint64_t)offsets.output / sizeof(float) % REMAINDERS;
}

static mci_remainders remainders_of(size_t alignment) {
  return (mci_remainders){(int)(alignment / REMAINDERS * sizeof(float)),
                          (int)(alignment % REMAINDERS * sizeof(float))};
}

/* As bits. Along each axis the alignments repeat within REMAINDERS steps. */
static unsigned alignments_reached(const direct_plan *plan) {
  unsigned reached = 1;
  for (int axis = 0; axis < plan->rank; axis++) {
    const mci_fft_sides step = plan->axes[axis].step;
    const unsigned before = reached;
    for (size_t alignment = 0; alignment < ALIGNMENTS; alignment++) {
      if (!(before >> alignment & 1)) continue;
      const mci_remainders start = remainders_of(alignment);
      for (int64_t i = 1; i < mci_min(plan->axes[axis].size, REMAINDERS); i++) {
        const mci_fft_sides offsets = {start.input + i * step.input,
                                       start.output + i * step.output};
        reached |= 1U << alignment_at(plan, offsets);
      }
    }
  }
  return reached;
}

static bool plan_blocks(direct_plan *plan) {
  const unsigned reached = alignments_reached(plan);
  for (size_t alignment = 0; alignment < ALIGNMENTS; alignment++) {
    if (!(reached >> alignment & 1)) continue;
    const mci_remainders remainders = plan->fft.aligned
                                          ? remainders_of(alignment)
                                          : (mci_remainders){MCI_ANY_REMAINDER, MCI_ANY_REMAINDER};
    plan->full_plans[alignment] = mci_fftw_plan(&plan->fft, plan->block_rows, remainders);
    if (!plan->full_plans[alignment]) return false;
    if (!plan->tail_rows) continue;
    plan->tail_plans[alignment] = mci_fftw_plan(&plan->fft, plan->tail_rows, remainders);
    if (!plan->tail_plans[alignment]) return false;
  }
  return true;
}

static void destroy_plan(mci_resource *resource) {
  direct_plan *plan = (direct_plan *)resource;
  for (size_t alignment = 0; alignment < ALIGNMENTS; alignment++) {
    if (plan->full_plans[alignment]) mci_fftw_destroy(&plan->fft, plan->full_plans[alignment]);
    if (plan->tail_plans[alignment]) mci_fftw_destroy(&plan->fft, plan->tail_plans[alignment]);
  }
  free(plan);
}

typedef struct {
  const direct_plan *plan;
  char *input, *output;
} fft_call;

/* FFTW's first pass jumps about a row, which the processor cannot foresee, so each line of cold
 * memory would be waited for. Read in order, the lines arrive at the speed of the memory. Prefetch
 * instructions gain less than loads do. */
static void fetch_rows(const mci_fft *fft, int64_t rows, const volatile char *input) {
  const int64_t bytes = mci_fft_row_elements(fft).input * mci_fft_element_bytes(fft).input;
  if (fft->length <= CODELET_LENGTH || fft->input_stride != 1 || bytes > FETCH_BYTES) return;
  const int64_t step = mci_fft_row_offsets(fft, 1).input, part = bytes / FETCH_STREAMS;
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t at = 0; at < part; at += CACHE_LINE) {
      for (int stream = 0; stream < FETCH_STREAMS; stream++)
        (void)input[row * step + stream * part + at];
    }
  }
}

static void transform_blocks(const void *context, int64_t begin, int64_t end) {
  const fft_call *call = context;
  const direct_plan *plan = call->plan;
  const int64_t across = plan->axes[plan->rank - 1].size;
  const int64_t row_bytes = mci_fft_row_offsets(&plan->fft, 1).output;
  for (int64_t block = begin; block < end; block++) {
    mci_fft_sides offsets = {0};
    int64_t rest = block;
    for (int axis = plan->rank - 1; axis >= 0; axis--) {
      const int64_t index = rest % plan->axes[axis].size;
      rest /= plan->axes[axis].size;
      offsets.input += index * plan->axes[axis].step.input;
      offsets.output += index * plan->axes[axis].step.output;
    }
    const bool is_tail = plan->tail_rows && block % across == across - 1;
    void *const *plans = is_tail ? plan->tail_plans : plan->full_plans;
    char *input = call->input + offsets.input, *output = call->output + offsets.output;
    const int64_t rows = is_tail ? plan->tail_rows : plan->block_rows;
    fetch_rows(&plan->fft, rows, input);
    mci_fftw_execute(&plan->fft, plans[alignment_at(plan, offsets)], input, output);
    for (int64_t row = 0; plan->paired && row < rows; row++)
      mci_unpair_row(&plan->roots, (float *)(output + row * row_bytes), plan->fft.length);
  }
}

static void run(const mci_host_fft_plan *base, int threads, void *input, void *output,
                char *scratch) {
  (void)scratch;
  const fft_call call = {(const direct_plan *)base, input, output};
  const int64_t grain = mci_divide_up(GRAIN_POINTS, call.plan->block_rows * call.plan->fft.length);
  mci_parallel_for(threads, call.plan->blocks, grain, transform_blocks, &call);
}

mc_status mci_plan_direct_fft(const mci_fft *fft, mci_host_fft_plan **plan) {
  direct_plan *made = malloc(sizeof *made);
  if (!made) return mci_out_of_memory();
  *made = (direct_plan){.base = {.base.resource = {1, destroy_plan}, .run = run}, .fft = *fft};
  made->paired = mci_pair_samples(&made->fft, &made->roots);
  lay_out_blocks(made);
  if (!plan_blocks(made)) {
    destroy_plan(&made->base.base.resource);
    return mci_fftw_refused(fft);
  }
  *plan = &made->base;
  return MC_OK;
}

/* Transforms down columns, or at any alignment. A tile is wide enough that the copies use whole
 * cache lines, and FFTW sees only dense, aligned rows that are in cache. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/shape.h"
#include "exec/host/fft_methods.h"
#include "exec/host/fftw.h"
#include "exec/host/parallel.h"

enum {
  CACHE_LINE = 64,
  LOOK_AHEAD = 8,
  /* Memory is quicker in longer runs, so a tile is as wide as the cache allows, between these. */
  LEAST_WIDTH_BYTES = 128,
  MOST_WIDTH_BYTES = 512,
  TILE_BYTES = 1 << 20
};

typedef struct {
  mci_host_fft_plan base;
  mci_fft fft;
  const mci_twiddles *twiddles;
  void *row_plan;
  int64_t rows, tile_rows, across; /* rows and tiles along the last batch axis */
  int64_t tiles;
  int64_t pitch; /* between a tile's rows, in bytes */
} tiled_plan;

/* Rows outside the tile. The steps are in bytes. */
typedef struct {
  char *first;
  int64_t rows, row_step;
  int64_t elements, element_step;
} strip;

/* Inlined with a constant size and direction, each memcpy is one move. */
static inline __attribute__((always_inline)) void transpose(strip outside, char *tile,
                                                            int64_t pitch, size_t bytes,
                                                            bool inward) {
  const int64_t rows_in_line = mci_max(1, CACHE_LINE / mci_max(1, mci_abs(outside.row_step)));
  for (int64_t i = 0; i < outside.elements; i++) {
    char *far = outside.first + i * outside.element_step, *near = tile + i * (int64_t)bytes;
    /* The processor does not look ahead over such long steps. */
    for (int64_t row = 0; i + LOOK_AHEAD < outside.elements && row < outside.rows;
         row += rows_in_line)
      __builtin_prefetch(far + LOOK_AHEAD * outside.element_step + row * outside.row_step);
#pragma GCC unroll 4
    for (int64_t row = 0; row < outside.rows; row++) {
      char *there = far + row * outside.row_step, *here = near + row * pitch;
      memcpy(inward ? here : there, inward ? there : here, bytes);
    }
  }
}

static inline __attribute__((always_inline)) void copy(strip outside, char *tile, int64_t pitch,
                                                       int64_t bytes, bool inward) {
  if (outside.element_step == bytes) {
    for (int64_t row = 0; row < outside.rows; row++) {
      char *there = outside.first + row * outside.row_step, *here = tile + row * pitch;
      memcpy(inward ? here : there, inward ? there : here, (size_t)(outside.elements * bytes));
    }
    return;
  }
  switch (bytes) {
    case 4: transpose(outside, tile, pitch, 4, inward); break;
    case 8: transpose(outside, tile, pitch, 8, inward); break;
    default: transpose(outside, tile, pitch, 16, inward);
  }
}

typedef struct {
  const tiled_plan *plan;
  char *input, *output;
} tiled_call;

/* FFTW is quicker out of place, so each result goes to the row before its input. */
static void transform_tiles(const void *context, int64_t begin, int64_t end, char *tile) {
  const tiled_call *call = context;
  const tiled_plan *plan = call->plan;
  const mci_fft *fft = &plan->fft;
  const mci_fft_sides bytes = mci_fft_element_bytes(fft), elements = mci_fft_row_elements(fft);
  const mci_fft_sides next = mci_fft_row_offsets(fft, 1);
  for (int64_t number = begin; number < end; number++) {
    const int64_t first = number % plan->across * plan->tile_rows;
    const int64_t rows = mci_min(plan->tile_rows, plan->rows - first);
    const mci_fft_sides offsets =
        mci_fft_row_offsets(fft, number / plan->across * plan->rows + first);
    const strip input = {call->input + offsets.input, rows, next.input, elements.input,
                         fft->input_stride * bytes.input};
    const strip output = {call->output + offsets.output, rows, next.output, elements.output,
                          fft->output_stride * bytes.output};
    copy(input, tile + plan->pitch, plan->pitch, bytes.input, true);
    for (int64_t row = 0; row < rows; row++) {
      char *result = tile + row * plan->pitch;
      mci_fftw_execute(fft, plan->row_plan, result + plan->pitch, result);
      if (plan->twiddles) mci_apply_twiddles(plan->twiddles, first + row, result);
    }
    copy(output, tile, plan->pitch, bytes.output, false);
  }
}

static void run(const mci_host_fft_plan *base, int threads, void *input, void *output,
                char *scratch) {
  const tiled_call call = {(const tiled_plan *)base, input, output};
  mci_parallel_for_with_scratch(threads, call.plan->tiles, transform_tiles, &call, scratch,
                                base->thread_bytes);
}

static void lay_out_tiles(tiled_plan *plan) {
  const mci_fft *fft = &plan->fft;
  const mci_fft_sides bytes = mci_fft_element_bytes(fft), elements = mci_fft_row_elements(fft);
  const bool transposes = fft->input_stride != 1 || fft->output_stride != 1;
  plan->rows = fft->batch_rank ? fft->batch[fft->batch_rank - 1].size : 1;
  int64_t width = MOST_WIDTH_BYTES;
  while (width > LEAST_WIDTH_BYTES && width * fft->length > TILE_BYTES) width /= 2;
  plan->tile_rows =
      transposes ? mci_min(plan->rows, width / mci_min(bytes.input, bytes.output)) : 1;
  plan->across = mci_divide_up(plan->rows, plan->tile_rows);
  plan->tiles = mci_fft_rows(fft) / plan->rows * plan->across;
  /* An odd number of lines spreads the rows over the sets of the cache. */
  const int64_t row_bytes = mci_max(elements.input * bytes.input, elements.output * bytes.output);
  plan->pitch = (mci_divide_up(row_bytes, CACHE_LINE) | 1) * CACHE_LINE;
  plan->base.thread_bytes = (size_t)((plan->tile_rows + 1) * plan->pitch);
  plan->base.base.scratch_bytes =
      (size_t)mci_min(mci_host_cores(), plan->tiles) * plan->base.thread_bytes;
}

static void destroy_plan(mci_resource *resource) {
  tiled_plan *plan = (tiled_plan *)resource;
  mci_fftw_destroy(&plan->fft, plan->row_plan);
  free(plan);
}

mc_status mci_plan_tiled_fft(const mci_fft *fft, const mci_twiddles *twiddles,
                             mci_host_fft_plan **plan) {
  tiled_plan *made = malloc(sizeof *made);
  if (!made) return mci_out_of_memory();
  mci_fft row = *fft;
  row.input_stride = row.output_stride = 1;
  *made = (tiled_plan){.base = {.base.resource = {1, destroy_plan}, .run = run},
                       .fft = *fft,
                       .twiddles = twiddles,
                       .row_plan = mci_fftw_plan(&row, 1, (mci_remainders){0, 0})};
  if (!made->row_plan) {
    free(made);
    return mci_fftw_refused(fft);
  }
  lay_out_tiles(made);
  *plan = &made->base;
  return MC_OK;
}

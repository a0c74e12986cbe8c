/* Kernels whose lanes run along the last outer loop.
 *
 * A map that reads across rows works on tiles: it first transposes those operands into the stack.
 * A reduction of a few terms does them all in registers. A longer one keeps an array of totals for
 * its strip and takes the terms a few rows at a time, so that it still reads memory in order. */
#include "jit/render/host.h"

enum {
  MAP_STRIP = 4096,    /* elements */
  COLUMN_STRIP = 4096, /* the same; less if many reductions keep totals on the stack */
  COLUMN_BLOCK = 4,    /* rows that are read side by side */
  SHORT_LOOP = 8,      /* Lanes would be wasted on a shorter one. */
  SHORT_ROW = 16,      /* Sweeps of a shorter one would mostly wait for lanes to be combined. */
  TILE_BYTES = 1024,   /* in a row of a tile */
  TILE_ROWS = 64,
  MAX_TILES = 4,

  LEAST_REUSE = 4,
  MOST_WAYS = 8,  /* enough to keep two multiply-add units busy */
  ROWS_AHEAD = 2, /* in a band, of what is prefetched */
};

/* Lists the loads that are transposed, if a loop is the band's. */
static int list_tiles(const mci_kernel *kernel, int along, int tiles[MAX_TILES]) {
  int count = 0;
  for (int id = 0; along >= 0 && kernel->outer_count == kernel->loop_count && count < MAX_TILES &&
                   id < kernel->instructions.count;
       id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->part != MCI_IMAG_PART && mci_reads_across(kernel, load, along)) tiles[count++] = id;
  }
  return count;
}

/* Whether the loops from `first` on may write one element twice, and so must keep their order. */
static bool scatters_again(const mci_kernel *kernel, int first) {
  const uint64_t moving = mci_form_loops(&kernel->forms.items[kernel->stores.items[0].form]);
  return mci_scatters(kernel) && (mci_first_loops(kernel->loop_count) & ~moving) >> first;
}

void mci_adapt_to_strips(mci_kernel *kernel) {
  const int last = kernel->loop_count - 1;
  if (kernel->sweeps > 1 && kernel->extent[kernel->outer_count - 1] >= MCI_LEAST_TILE &&
      mci_iterations(kernel, kernel->outer_count, kernel->loop_count) < SHORT_ROW) {
    kernel->along_inner = false;
  }
  if (kernel->sweeps || last == 0) return;
  /* Indices have 64 bits, so fewer lanes fill a vector. */
  if (kernel->extent[last] < (mci_has_indexed_rows(kernel) ? SHORT_LOOP / 2 : SHORT_LOOP)) {
    int outer = last;
    while (outer > 1 && mci_iterations(kernel, outer - 1, last + 1) < SHORT_LOOP) outer--;
    if (kernel->extent[outer - 1] >= SHORT_LOOP && !scatters_again(kernel, outer))
      kernel->outer_count = outer;
    return;
  }
  mci_put_band_in_place(kernel);
}

int64_t mci_band_height(const mci_kernel *kernel) {
  int tiles[MAX_TILES];
  return list_tiles(kernel, kernel->outer_count - 2, tiles) ? TILE_ROWS : 1;
}

int64_t mci_strip_length(const mci_kernel *kernel) {
  if (kernel->along_inner) return 1;
  if (kernel->outer_count < kernel->loop_count)
    return COLUMN_STRIP >> (kernel->reducers.count <= 2 ? 0 : kernel->reducers.count <= 8 ? 2 : 4);
  int tiles[MAX_TILES];
  int64_t length = MAP_STRIP;
  for (int i = list_tiles(kernel, kernel->outer_count - 2, tiles); i--;) {
    length = mci_min(length,
                     TILE_BYTES / mci_loaded_element_bytes(&kernel->instructions.items[tiles[i]]));
  }
  return length;
}

/* Fills the tiles, and opens the loop over their rows. */
static void open_band(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int last = kernel->outer_count - 1, along = last - 1;
  int tiles[MAX_TILES];
  const int count = list_tiles(kernel, along, tiles);
  mci_include(renderer, "kernels/host/transpose.h");
  mci_line(renderer, "const i64 top = band * %d, bottom = LEAST(top + %d, %s);", TILE_ROWS,
           TILE_ROWS, mci_extent(renderer, along));
  for (int i = 0; i < count; i++) {
    const mci_instruction *load = &kernel->instructions.items[tiles[i]];
    mci_line(renderer, "TILE(%s, tile%d, %d, STRIP * %d);", mci_type_name(load->dtype), tiles[i],
             TILE_ROWS, mci_loaded_element_bytes(load));
    mci_open_block(renderer, "%s", "");
    mci_line(renderer, "const i64 i%d = top, i%d = first;", along, last);
    mci_line(renderer,
             "transpose(tile%d, sizeof *tile%d, &%s, %s * %d, bottom - top, last - first, %d);",
             tiles[i], tiles[i],
             mci_element_text(renderer, load->buffer, load->form, "", (mci_part)load->part),
             mci_stride(renderer, load->form, last), mci_loaded_element_bytes(load),
             mci_loaded_element_bytes(load));
    mci_close_block(renderer);
  }
  mci_open_block(renderer, "for (i64 i%d = top; i%d < bottom; i%d++)", along, along, along);
}

static void read_from_tiles(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int last = kernel->outer_count - 1;
  int tiles[MAX_TILES];
  for (int i = list_tiles(kernel, last - 1, tiles); i--;) {
    const mci_instruction *tiled = &kernel->instructions.items[tiles[i]];
    const char *first = MCI_TEXT(renderer, "tile%d[i%d - top][%d * (i%d - first)]", tiles[i],
                                 last - 1, tiled->part == MCI_WHOLE ? 1 : 2, last);
    for (int id = 0; id < kernel->instructions.count; id++) {
      const mci_instruction *load = &kernel->instructions.items[id];
      if (load->buffer == tiled->buffer && load->form == tiled->form &&
          load->operands[0] == MCI_NOTHING) {
        renderer->known[id] = mci_load_run(renderer, load, first);
      }
    }
  }
}

static bool has_few_terms(const mci_kernel *kernel) {
  return mci_iterations(kernel, kernel->outer_count, kernel->loop_count) <= MCI_BLOCK_TERMS;
}

static void open_way(mci_renderer *renderer, const mci_lane_loop *loop, int way) {
  mci_open_way(renderer, loop, way);
  renderer->total_index = has_few_terms(renderer->kernel)
                              ? MCI_TEXT(renderer, "_%d", way)
                              : MCI_TEXT(renderer, "[(u64)(at - first) / LANES + %d]", way);
}

/* With few terms, a part is its total. */
static mci_tuple accumulator(mci_renderer *renderer, int id, int way) {
  return (has_few_terms(renderer->kernel) ? mci_total_of : mci_part_of)(
      renderer, id, MCI_TEXT(renderer, "_%d", way));
}

static void start_accumulators(mci_renderer *renderer, int sweep, int ways) {
  MCI_EACH_REDUCTION(id, renderer->kernel, sweep) {
    for (int way = 0; way < ways; way++)
      mci_write_start(renderer, id, accumulator(renderer, id, way), true);
  }
}

static void accumulate(mci_renderer *renderer, const mci_lane_loop *loop, int sweep) {
  for (int way = 0; way < loop->ways; way++) {
    open_way(renderer, loop, way);
    mci_write_values(renderer, ~UINT64_C(0));
    MCI_EACH_REDUCTION(id, renderer->kernel, sweep) {
      mci_write_accumulate(renderer, id, accumulator(renderer, id, way), NULL);
    }
    mci_close_block(renderer);
  }
}

static void reduce_block(mci_renderer *renderer, const mci_lane_loop *loop) {
  const int row = renderer->kernel->loop_count - 1;
  start_accumulators(renderer, loop->sweep, loop->ways);
  mci_open_block(renderer, "for (i64 i%d = top; i%d < bottom; i%d++)", row, row, row);
  accumulate(renderer, loop, loop->sweep);
  mci_close_block(renderer);
  for (int way = 0; way < loop->ways; way++) {
    open_way(renderer, loop, way);
    MCI_EACH_REDUCTION(id, renderer->kernel, loop->sweep) {
      mci_write_fold(renderer, id, accumulator(renderer, id, way));
    }
    mci_close_block(renderer);
  }
}

/* Whether every element that it reads is read many times, so that arithmetic bounds its speed. */
static bool works_from_cache(const mci_kernel *kernel) {
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->kind != MCI_IR_LOAD || !(load->varies >> kernel->outer_count)) continue;
    const int64_t *stride = kernel->forms.items[load->form].stride;
    const bool slides =
        stride[kernel->outer_count - 1] == 1 && mci_abs(stride[kernel->loop_count - 1]) == 1;
    if (!slides && mci_uses_of_element(kernel, load) < LEAST_REUSE) return false;
  }
  return true;
}

static void write_long_sweep(mci_renderer *renderer, mci_lane_loop loop) {
  const mci_kernel *kernel = renderer->kernel;
  const int depth = renderer->depth, row = kernel->loop_count - 1;
  MCI_EACH_REDUCTION(id, kernel, loop.sweep) {
    const mci_tuple total = mci_total_of(renderer, id, "");
    for (int i = 0; i < total.count; i++)
      mci_line(renderer, "v%s %s[STRIP / LANES];", total.types[i], total.values[i]);
    mci_open_block(renderer, "for (i64 at = first; at < last; at += LANES)");
    mci_write_start(renderer, id, mci_total_of(renderer, id, "[(u64)(at - first) / LANES]"), false);
    mci_close_block(renderer);
  }
  mci_open_loops(renderer, kernel->outer_count, row);
  const char *extent = mci_extent(renderer, row);
  const int block = works_from_cache(kernel) ? MCI_BLOCK_TERMS : COLUMN_BLOCK;
  mci_open_block(renderer, "for (i64 top = 0; top < %s; top += %d)", extent, block);
  mci_line(renderer, "const i64 bottom = LEAST(top + %d, %s);", block, extent);
  loop.body = reduce_block;
  mci_write_lane_loop(renderer, loop);
  mci_close_blocks(renderer, depth);
}

static void finish_lanes(mci_renderer *renderer, const mci_lane_loop *loop) {
  const mci_kernel *kernel = renderer->kernel;
  const int depth = renderer->depth;
  for (int sweep = 0; has_few_terms(kernel) && sweep < kernel->sweeps; sweep++) {
    mci_mark_sweep(kernel, sweep, renderer->needed);
    start_accumulators(renderer, sweep, loop->ways);
    mci_open_loops(renderer, kernel->outer_count, kernel->loop_count);
    accumulate(renderer, loop, sweep);
    mci_close_blocks(renderer, depth);
  }
  mci_mark_sweep(kernel, kernel->sweeps, renderer->needed);
  for (int way = 0; way < loop->ways; way++) {
    open_way(renderer, loop, way);
    if (mci_band_height(kernel) > 1 && way % 2 == 0) {
      const int band = loop->loop - 1;
      mci_write_prefetches(renderer, band, ROWS_AHEAD, "");
    }
    if (has_few_terms(kernel) && mci_stores_in_sweep(kernel)) {
      mci_write_values(renderer, mci_first_loops(kernel->outer_count));
      mci_open_loops(renderer, kernel->outer_count, kernel->loop_count);
    }
    mci_write_stores(renderer);
    mci_close_blocks(renderer, depth);
  }
}

static bool gathers(const mci_kernel *kernel, int loop) {
  for (int i = 0; i < kernel->forms.count; i++) {
    const mci_form *form = &kernel->forms.items[i];
    /* Beside a long sweep, what is touched once for each result hardly counts. */
    if (!has_few_terms(kernel) && !(mci_form_loops(form) >> kernel->outer_count)) continue;
    if (mci_abs(form->stride[loop]) > 1) return true;
  }
  return false;
}

static int choose_ways(const mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int last = kernel->outer_count - 1;
  if (gathers(kernel, last)) return 1;
  if (!kernel->sweeps) return mci_store_ways(kernel);
  /* What is left after the rounds goes one vector at a time. */
  const int round = MOST_WAYS * renderer->lanes;
  const bool fills_rounds = kernel->extent[last] % round * MOST_WAYS <= kernel->extent[last];
  const int ways = mci_useful_ways(kernel);
  return ways > 1 && fills_rounds && kernel->reducers.count == 1 && works_from_cache(kernel)
             ? MOST_WAYS
             : ways;
}

void mci_write_strip(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int depth = renderer->depth, last = kernel->outer_count - 1;
  mci_lane_loop loop = {last, .last = "last", .ways = choose_ways(renderer)};
  loop.keeps_positions = !has_few_terms(kernel); /* The totals are indexed by vector. */
  mci_line(renderer, "enum { STRIP = %d };", (int)mci_strip_length(kernel));
  mci_line(renderer, "const i64 last = LEAST(strip * STRIP + STRIP, %s);",
           mci_extent(renderer, last));
  mci_line(renderer, "const i64 first = %s;",
           mci_can_step_back(renderer, last, true) ? "LEAST(strip * STRIP, last - LANES)"
                                                   : "strip * STRIP");
  if (mci_band_height(kernel) > 1) open_band(renderer);
  mci_prefetch_indexed_rows(renderer);
  mci_hoist_values(renderer, mci_first_loops(last));
  for (; !has_few_terms(kernel) && loop.sweep < kernel->sweeps; loop.sweep++) {
    mci_mark_sweep(kernel, loop.sweep, renderer->needed);
    write_long_sweep(renderer, loop);
  }
  if (!has_few_terms(kernel)) {
    loop.ways = 1;
    if (mci_stores_in_sweep(kernel))
      mci_open_loops(renderer, kernel->outer_count, kernel->loop_count);
  }
  loop.stores = true;
  loop.phased = kernel->loop_count == kernel->outer_count;
  loop.body = finish_lanes;
  renderer->lane_count = "LANES"; /* A tile has room for whole vectors. */
  read_from_tiles(renderer);
  mci_write_lane_loop(renderer, loop);
  mci_close_blocks(renderer, depth);
}

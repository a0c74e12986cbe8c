/* The order of a kernel's loops. Those that move least through memory go last, and neighbours that
 * every access runs through evenly become one, so most kernels end up with one or two. */
#include <string.h>

#include "jit/compiler.h"

/* Below this, a loop would leave most of a vector or a warp idle. */
enum { SHORT_LOOP = 8 };

typedef struct {
  int jumps;   /* accesses that skip through memory along it; a store counts twice */
  int steps;   /* accesses that move one element */
  double span; /* the sum of all their strides */
} movement;

static void add_access(movement *moves, int64_t stride, int weight) {
  moves->jumps += mci_abs(stride) > 1 ? weight : 0;
  moves->steps += mci_abs(stride) == 1 ? weight : 0;
  moves->span += (double)mci_abs(stride);
}

/* Counts only the accesses that vary with one of `among`. */
static movement movement_along(const mci_kernel *kernel, int loop, uint64_t among) {
  movement moves = {0};
  for (int i = 0; i < kernel->instructions.count; i++) {
    const mci_instruction *load = &kernel->instructions.items[i];
    if (load->kind == MCI_IR_LOAD && load->part != MCI_IMAG_PART && load->varies & among) {
      add_access(&moves, kernel->forms.items[load->form].stride[loop], 1);
    }
  }
  for (int i = 0; i < kernel->stores.count; i++) {
    const mci_form *form = &kernel->forms.items[kernel->stores.items[i].form];
    if (mci_form_loops(form) & among) add_access(&moves, form->stride[loop], 2);
  }
  return moves;
}

static bool goes_later(movement a, movement b) {
  if (a.steps - a.jumps != b.steps - b.jumps) return a.steps - a.jumps > b.steps - b.jumps;
  return a.span < b.span;
}

static int list_in_order(const mci_kernel *kernel, uint64_t loops, uint64_t among, int *order) {
  movement moves[MCI_MAX_LOOPS];
  int count = 0;
  for (int loop = 0; loop < kernel->loop_count; loop++) {
    if (!(loops >> loop & 1) || kernel->extent[loop] == 1) continue;
    moves[loop] = movement_along(kernel, loop, among);
    int at = count++;
    /* A scatter's duplicates take effect in the order of its loops. */
    for (; at && !mci_scatters(kernel) && goes_later(moves[order[at - 1]], moves[loop]); at--)
      order[at] = order[at - 1];
    order[at] = loop;
  }
  return count;
}

static bool runs_on_evenly(const mci_kernel *kernel, int outer, int inner) {
  for (int i = 0; i < kernel->forms.count; i++) {
    const int64_t *stride = kernel->forms.items[i].stride;
    if (stride[outer] != stride[inner] * kernel->extent[inner]) return false;
  }
  return true;
}

typedef struct {
  int count, source[MCI_MAX_LOOPS]; /* the old loop whose strides each new one takes */
  int64_t extent[MCI_MAX_LOOPS];
} nest;

static void add_loops(nest *loops, const mci_kernel *kernel, uint64_t which, uint64_t among) {
  int order[MCI_MAX_LOOPS];
  const int count = list_in_order(kernel, which, among, order);
  for (int i = 0; i < count; i++) {
    const bool merges = i > 0 && runs_on_evenly(kernel, order[i - 1], order[i]);
    const int at = merges ? loops->count - 1 : loops->count++;
    loops->extent[at] = kernel->extent[order[i]] * (merges ? loops->extent[at] : 1);
    loops->source[at] = order[i];
  }
}

/* Whether some load is a window that moves one element with each result. */
static bool slides(const mci_kernel *kernel, int outer, int inner) {
  for (int i = 0; i < kernel->instructions.count; i++) {
    const mci_instruction *load = &kernel->instructions.items[i];
    if (load->kind != MCI_IR_LOAD) continue;
    const int64_t *stride = kernel->forms.items[load->form].stride;
    if (stride[outer] == 1 && mci_abs(stride[inner]) == 1) return true;
  }
  return false;
}

static bool is_better_along_inner(const mci_kernel *kernel) {
  const int outer = kernel->outer_count - 1, inner = kernel->loop_count - 1;
  if (outer == inner) return false;
  if (kernel->extent[outer] < SHORT_LOOP || kernel->extent[inner] < SHORT_LOOP) {
    return kernel->extent[inner] >= kernel->extent[outer];
  }
  const uint64_t swept = ~mci_first_loops(kernel->outer_count);
  const int across = movement_along(kernel, outer, swept).jumps;
  /* Lanes along a convolution's results share each tap, and never need combining. */
  if (across == 0 && kernel->extent[outer] >= kernel->extent[inner] && slides(kernel, outer, inner))
    return false;
  return movement_along(kernel, inner, swept).jumps <= across;
}

mci_kernel mci_arrange_loops(mci_pool *pool, mci_kernel kernel, uint64_t inner) {
  if (kernel.sweeps == 0) { /* The reduction was only for a store that is overwritten. */
    uint64_t stored = 0;
    for (int i = 0; i < kernel.stores.count; i++)
      stored |= mci_store_loops(&kernel, &kernel.stores.items[i]);
    for (int loop = 0; loop < kernel.loop_count; loop++) {
      if ((inner & ~stored) >> loop & 1) kernel.extent[loop] = 1;
    }
    inner = 0;
  }
  const uint64_t among = inner ? inner : ~UINT64_C(0);
  nest loops = {0};
  add_loops(&loops, &kernel, ~inner, among);
  if (loops.count == 0) loops = (nest){1, {MCI_MAX_LOOPS - 1}, {1}};
  const int outer_count = loops.count;
  add_loops(&loops, &kernel, inner, among);

  mci_reorder_loops(&kernel, loops.count, loops.source);
  kernel.outer_count = outer_count;

  memcpy(kernel.extent, loops.extent, sizeof kernel.extent);
  kernel = mci_tidy_kernel(pool, pool, &kernel);
  kernel.along_inner = is_better_along_inner(&kernel);
  return kernel;
}

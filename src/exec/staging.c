/* Wrapped and lent memory that the executor cannot address is copied in and out on every run.
 * Leaves that overlap share one copy, so they still overlap there. */
#include <stdlib.h>

#include "core/graph.h"
#include "exec/run.h"

enum { ALIGNMENT = 16 }; /* The copy is as aligned as the original, no more and no less. */

static bool fills_span(const mci_leaf *leaf) {
  const mci_layout layout = mci_layout_of(leaf);
  const mci_span span = mci_span_of(&layout);
  return span.end - span.begin == (uintptr_t)(leaf->node->count * layout.element_bytes);
}

/* Stages the sorted leaves from `first` up to `end`, which cover `span`. */
static mc_status stage(mci_runner *runner, const mci_sorted_leaf *first, const mci_sorted_leaf *end,
                       mci_span span) {
  const mci_queue *queue = &runner->executor.queue;
  const mci_queue *home = mci_own_queue(runner->locations.items[first->leaf].device);
  mci_staged staged = {.bytes = span.end - span.begin + ALIGNMENT};
  if (!MCI_RESERVE(runner->staged.items, runner->staged.capacity, runner->staged.count + 1))
    return MC_ERROR_MEMORY;
  MCI_TRY(mci_allocate(queue, staged.bytes, false, &staged.copy));
  runner->staged.items[runner->staged.count++] = staged;
  char *copy = staged.copy + span.begin % ALIGNMENT;
  bool read = false, has_gaps = false;
  for (; first < end; first++) {
    mci_leaf *leaf = &runner->program.leaves.items[first->leaf];
    read |= leaf->access != MCI_REPLACE || !fills_span(leaf);
    has_gaps |= leaf->access != MCI_READ && !fills_span(leaf);
    leaf->address = copy + ((uintptr_t)leaf->address - span.begin);
  }
  if (has_gaps && !MCI_RESERVE(runner->gaps.items, runner->gaps.capacity, staged.bytes))
    return MC_ERROR_MEMORY;
  return read ? mci_copy(queue, copy, home, (char *)span.begin, span.end - span.begin) : MC_OK;
}

static bool is_used_in_place(const mci_runner *runner, size_t leaf) {
  const mci_node *node = runner->program.leaves.items[leaf].node;
  return node->count && mci_is_everywhere(node->tensor.storage);
}

/* Managed or pinned memory may have been wrapped again as plain. Both must then be one copy. */
static mc_status stage_aliases_too(mci_runner *runner) {
  const size_t count = runner->locations.count;
  bool aliased = false;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < count && is_used_in_place(runner, i); j++) {
      const mci_layout a = mci_layout_of(&runner->program.leaves.items[i]),
                       b = mci_layout_of(&runner->program.leaves.items[j]);
      aliased |= runner->locations.items[j].staged && mci_overlap(&a, &b);
    }
  }
  if (!aliased) return MC_OK;
  for (size_t i = 0; i < count; i++)
    runner->locations.items[i].staged |= is_used_in_place(runner, i);
  return mci_finish(&runner->executor.queue);
}

mc_status mci_refuse_staging(void) {
  return mci_fail(
      MC_ERROR_BINDING,
      "a tensor is wrapped, lent or in a graph where the plan's executor cannot address "
      "it, and a plan does not stage memory: copy it to a tensor from mc_new");
}

mc_status mci_stage_in(mci_runner *runner) {
  if (runner->refuses_staging) return mci_refuse_staging();
  if (runner->executor.queue.graph) {
    return mci_fail_capture(
        "a tensor would need staging, because it is wrapped, lent or in another graph where this "
        "device cannot address it");
  }
  mci_do_chores(); /* It may be staged only for a graph that is gone. */
  MCI_TRY(stage_aliases_too(runner));
  runner->sorted.count = 0;
  for (size_t i = 0; i < runner->locations.count; i++) {
    if (!runner->locations.items[i].staged) continue;
    const mci_layout layout = mci_layout_of(&runner->program.leaves.items[i]);
    if (!MCI_APPEND(runner->sorted, (mci_sorted_leaf){(int)i, runner->locations.items[i].device,
                                                      mci_span_of(&layout)})) {
      return MC_ERROR_MEMORY;
    }
  }
  mci_sort_leaves(runner);
  const mci_sorted_leaf *end = runner->sorted.items + runner->sorted.count;
  for (const mci_sorted_leaf *first = runner->sorted.items, *next = first; first < end;
       first = next) {
    mci_span span = first->span;
    for (; next < end && next->space == first->space && next->span.begin < span.end; next++) {
      if (next->span.end > span.end) span.end = next->span.end;
    }
    MCI_TRY(stage(runner, first, next, span));
  }
  return MC_OK;
}

static mc_status write_back(const mci_runner *runner, const mci_leaf *leaf,
                            const mci_location *home) {
  const mci_queue *queue = &runner->executor.queue;
  mci_layout layout = mci_layout_of(leaf);
  const mci_span span = mci_span_of(&layout);
  const size_t bytes = span.end - span.begin, lead = (uintptr_t)leaf->address - span.begin;
  layout.address = home->data + leaf->node->tensor.byte_offset;
  if (home->device || fills_span(leaf)) {
    const mci_queue *to = mci_own_queue(home->device);
    MCI_TRY(mci_copy(to, layout.address - lead, queue, leaf->address - lead, bytes));
    return mci_finish(to);
  }
  /* What lies between the elements is the program's, and another thread may be writing it. */
  MCI_TRY(mci_copy(&mci_host_queue, runner->gaps.items, queue, leaf->address - lead, bytes));
  mci_copy_elements(&layout, runner->gaps.items + lead);
  return MC_OK;
}

mc_status mci_stage_out(mci_runner *runner) {
  for (size_t i = 0; i < runner->locations.count; i++) {
    const mci_leaf *leaf = &runner->program.leaves.items[i];
    if (runner->locations.items[i].staged && leaf->written && leaf->same_as == (int)i) {
      MCI_TRY(write_back(runner, leaf, &runner->locations.items[i]));
    }
  }
  return mci_finish(&runner->executor.queue);
}

void mci_free_staged(mci_runner *runner) {
  free(runner->gaps.items);
  runner->gaps = (__typeof__(runner->gaps)){0};
  while (runner->staged.count) {
    const mci_staged *staged = &runner->staged.items[--runner->staged.count];
    mci_deallocate(&runner->executor.queue, staged->copy, staged->bytes);
  }
}

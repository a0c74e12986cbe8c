/* Which of a run's leaves share memory. This goes by their addresses, on every run, because handles
 * say nothing of what two wrapped pointers have in common. */
#include <stdlib.h>

#include "exec/run.h"

static int compare(const void *first, const void *second) {
  const mci_sorted_leaf *a = first, *b = second;
  if (a->space != b->space) return (uintptr_t)a->space < (uintptr_t)b->space ? -1 : 1;
  if (a->span.begin != b->span.begin) return a->span.begin < b->span.begin ? -1 : 1;
  return a->leaf - b->leaf;
}

void mci_sort_leaves(mci_runner *runner) {
  enum { FEW = 16 };
  mci_sorted_leaf *sorted = runner->sorted.items;
  if (runner->sorted.count > FEW) {
    qsort(sorted, runner->sorted.count, sizeof *sorted, compare);
    return;
  }
  for (size_t i = 1; i < runner->sorted.count; i++) {
    const mci_sorted_leaf next = sorted[i];
    size_t at = i;
    for (; at && compare(&sorted[at - 1], &next) > 0; at--) sorted[at] = sorted[at - 1];
    sorted[at] = next;
  }
}

/* Points each repeated leaf to its first, and takes it out of the sorted list. */
static void merge_repeats(mci_runner *runner) {
  mci_leaf *leaves = runner->program.leaves.items;
  mci_sorted_leaf *sorted = runner->sorted.items;
  size_t kept = 0;
  for (size_t i = 0; i < runner->sorted.count; i++) {
    mci_leaf *leaf = &leaves[sorted[i].leaf];
    const mci_layout layout = mci_layout_of(leaf);
    for (size_t j = kept; j-- && sorted[j].space == sorted[i].space &&
                          sorted[j].span.begin == sorted[i].span.begin;) {
      mci_leaf *first = &leaves[sorted[j].leaf];
      const mci_layout other = mci_layout_of(first);
      if (first->node->dtype != leaf->node->dtype || !mci_same_layout(&layout, &other)) continue;
      leaf->same_as = sorted[j].leaf;
      first->written |= leaf->written;
    }
    if (leaf->same_as == sorted[i].leaf) sorted[kept++] = sorted[i];
  }
  runner->sorted.count = kept;
}

static mc_status list_overlaps(mci_runner *runner) {
  const mci_leaf *leaves = runner->program.leaves.items;
  const mci_sorted_leaf *end = runner->sorted.items + runner->sorted.count;
  for (const mci_sorted_leaf *a = runner->sorted.items; a < end; a++) {
    for (const mci_sorted_leaf *b = a + 1;
         b < end && b->space == a->space && b->span.begin < a->span.end; b++) {
      if (!leaves[a->leaf].written && !leaves[b->leaf].written) continue;
      const mci_layout first = mci_layout_of(&leaves[a->leaf]),
                       second = mci_layout_of(&leaves[b->leaf]);
      if (mci_overlap(&first, &second) &&
          !MCI_APPEND(runner->program.overlaps, (mci_leaf_pair){a->leaf, b->leaf})) {
        return MC_ERROR_MEMORY;
      }
    }
  }
  return MC_OK;
}

__attribute__((noinline)) static mc_status search_sorted(mci_runner *runner) {
  mci_program *program = &runner->program;
  if (!MCI_RESERVE(runner->sorted.items, runner->sorted.capacity, program->leaves.count))
    return MC_ERROR_MEMORY;
  runner->sorted.count = 0;
  for (size_t i = 0; i < program->leaves.count; i++) {
    mci_leaf *leaf = &program->leaves.items[i];
    leaf->same_as = (int)i;
    if (leaf->node->count == 0) continue;
    const mci_layout layout = mci_layout_of(leaf);
    runner->sorted.items[runner->sorted.count++] =
        (mci_sorted_leaf){(int)i, leaf->space, mci_span_of(&layout)};
  }
  mci_sort_leaves(runner);
  merge_repeats(runner);
  return list_overlaps(runner);
}

/* Most runs have a few leaves, each of which lies apart from the others or repeats one. This
 * settles those with no sorting, and gives false for the rest. */
static bool search_pairs(mci_program *program) {
  enum { FEW = 8 };
  const size_t count = program->leaves.count;
  if (count > FEW) return false;
  mci_leaf *leaves = program->leaves.items;
  mci_span spans[FEW];
  for (size_t i = 0; i < count; i++) {
    mci_leaf *leaf = &leaves[i];
    if (leaf->node->count == 0) return false;
    const mci_layout layout = mci_layout_of(leaf);
    const mci_span span = spans[i] = mci_span_of(&layout);
    size_t first = 0;
    while (first < i && (span.end <= spans[first].begin || spans[first].end <= span.begin)) first++;
    leaf->same_as = (int)first;
    if (first == i) continue;
    if (leaves[first].node != leaf->node || leaves[first].address != leaf->address) return false;
    leaves[first].written |= leaf->written;
  }
  return true;
}

mc_status mci_find_overlaps(mci_runner *runner) {
  return search_pairs(&runner->program) ? MC_OK : search_sorted(runner);
}

mc_status mci_finish_key(mci_runner *runner) {
  const mci_program *program = &runner->program;
  if (!MCI_RESERVE(runner->key.items, runner->key.capacity,
                   runner->key.count + program->leaves.count + program->overlaps.count + 2)) {
    return MC_ERROR_MEMORY;
  }
  int64_t *next = runner->key.items + runner->key.count;
  for (size_t i = 0; i < program->leaves.count; i++) {
    *next++ = (int64_t)program->leaves.items[i].same_as << 8 |
              mci_alignment_of(&program->leaves.items[i]);
  }
  for (size_t i = 0; i < program->overlaps.count; i++) {
    *next++ = (int64_t)program->overlaps.items[i].first << 32 | program->overlaps.items[i].second;
  }
  *next++ = (int64_t)runner->key.count; /* where the walk's part ends */
  *next++ = (int64_t)(uintptr_t)runner->executor.queue.device;
  runner->key.count = (size_t)(next - runner->key.items);
  return MC_OK;
}

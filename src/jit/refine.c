/* Refining loops. A reshape that no strides describe divides a loop's position to find its source.
 * If that loop is instead two, one inside the other, the quotient and the remainder are simply
 * their positions. */
#include "jit/refine.h"

/* The length for the inner of two loops, such that it ends where a digit does; or 0. */
static int64_t useful_length(const mci_refinement *loops, mci_term term, int64_t edge) {
  const int64_t step = mci_abs(term.factor), length = edge / step;
  const bool fits = term.variable < MCI_MAX_LOOPS && !(loops->whole >> term.variable & 1) &&
                    edge % step == 0 && length > 1 && length < loops->extent[term.variable] &&
                    loops->extent[term.variable] % length == 0;
  return fits ? length : 0;
}

bool mci_refine_for(const mci_places *places, mci_refinement *loops, int64_t variable) {
  const mci_derived *digit = mci_derived_at(places, variable);
  /* The last loop's number is kept for a kernel that has none. */
  if (digit->divisor <= 0 || loops->count >= MCI_MAX_LOOPS - 2) return false;
  const mci_index *index = mci_index_at(places, (int)digit->index);
  for (int64_t i = 0; i < 2 * index->term_count; i++) {
    const mci_term term = index->terms[i / 2];
    const int64_t length = useful_length(loops, term, digit->divisor * (i % 2 ? digit->size : 1));
    if (!length) continue;
    const int added = loops->count++;
    loops->parent[added] = (int)term.variable;
    loops->length[added] = loops->extent[added] = length;
    loops->extent[term.variable] /= length;
    loops->inner |= (loops->inner >> term.variable & 1) << added;
    return true;
  }
  return false;
}

int mci_refined_index(mci_places *places, const mci_refinement *loops, int index) {
  if (loops->count == loops->original_count) return index;
  int positions[MCI_MAX_LOOPS];
  for (int loop = 0; loop < loops->count; loop++)
    positions[loop] = mci_variable_index(places, loop);
  /* Undo the cuts from the last, to get what each loop's position was before. */
  for (int loop = loops->count - 1; loop >= loops->original_count; loop--) {
    int *parent = &positions[loops->parent[loop]];
    *parent = mci_add_multiple(places, positions[loop], *parent, loops->length[loop]);
  }
  const int64_t *original_extents = places->extent;
  places->extent = loops->extent;
  index = mci_substitute(places, index, positions);
  places->extent = original_extents;
  return index;
}

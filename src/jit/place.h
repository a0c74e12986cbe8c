/* Index arithmetic: how views are pushed down to the leaves.
 *
 * An index is a constant plus multiples of variables. A variable is a loop's position, or is
 * derived from another index where a view is not linear. A place is an index for each axis of a
 * node: the element that one iteration of a stage needs. All three are numbered so that equal ones
 * have equal numbers. */
#ifndef MATC_JIT_PLACE_H
#define MATC_JIT_PLACE_H

#include "expr/node.h"
#include "jit/ir.h"

typedef struct {
  int64_t variable, factor; /* Variables below MCI_MAX_LOOPS are the loops. */
} mci_term;

typedef struct {
  int64_t offset, term_count;
  mci_term terms[]; /* by rising variable */
} mci_index;

/* index / divisor % size; or, with a divisor of 0, the least of index and size - 1. With a negative
 * divisor it is a gather's position, and `index` is the request that gives the gather's index. */
typedef struct {
  int64_t index, divisor, size;
} mci_derived;

static inline mci_gather_mode mci_mode_of(const mci_derived *position) {
  return (mci_gather_mode)~position->divisor;
}

typedef struct {
  mci_pool *pool;
  mci_interner indices, derived, places;
  const int64_t *extent; /* of the loops of the stage in hand */
} mci_places;

const mci_index *mci_index_at(const mci_places *places, int index);
const mci_derived *mci_derived_at(const mci_places *places, int64_t variable);
const int *mci_place_at(const mci_places *places, int place);

int mci_variable_index(mci_places *places, int64_t variable);
/* first + second * factor */
int mci_add_multiple(mci_places *places, int first, int second, int64_t factor);
/* Index `id` with each loop's position replaced by another index. */
int mci_substitute(mci_places *places, int id, const int *positions);

/* Axis k at loop k. */
int mci_identity_place(mci_places *places, const mci_node *node);

/* The same place, further along one axis. */
int mci_shifted_place(mci_places *places, int place, int rank, int axis, int64_t shift);

/* Where an operand is read, when a node of the given rank, to which it broadcasts, is at `place`.
 */
int mci_broadcast_place(mci_places *places, int place, int rank, const mci_node *operand);

/* Where the source of a view, reshape or pad is read. */
int mci_source_place(mci_places *places, int place, const mci_node *node);

/* Where a gather's source is read, when a request gives its index. */
int mci_gathered_place(mci_places *places, int place, const mci_node *node, int request);

/* Where a reduction's source is read, with its reduced axes at `loops`, in order. */
int mci_reduced_place(mci_places *places, int place, const mci_node *node, const int *loops);

/* The sum of stride * index over the axes. */
int mci_offset_of(mci_places *places, int place, int rank, const int64_t *strides);

/* The loops that a place depends on, as bits. With `one_to_one`, whether distinct positions of
 * those loops plainly give distinct elements. */
uint64_t mci_place_loops(const mci_places *places, int place, int rank, bool *one_to_one);

#endif

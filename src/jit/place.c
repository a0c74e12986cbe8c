#include "jit/place.h"

#include "expr/indexing.h"
#include "expr/views.h"

const mci_index *mci_index_at(const mci_places *places, int index) {
  return places->indices.keys.items[index].key;
}

const mci_derived *mci_derived_at(const mci_places *places, int64_t variable) {
  return places->derived.keys.items[variable - MCI_MAX_LOOPS].key;
}

const int *mci_place_at(const mci_places *places, int place) {
  return places->places.keys.items[place].key;
}

static size_t index_bytes(int64_t terms) {
  return sizeof(mci_index) + (size_t)terms * sizeof(mci_term);
}

static mci_index *draft_index(mci_places *places, int64_t offset, int64_t room) {
  mci_index *index = mci_pool_allocate(places->pool, index_bytes(room));
  index->offset = offset;
  return index;
}

static int finish_index(mci_places *places, const mci_index *index) {
  return mci_intern(places->pool, &places->indices, index, index_bytes(index->term_count));
}

static int constant_index(mci_places *places, int64_t offset) {
  return finish_index(places, draft_index(places, offset, 0));
}

int mci_variable_index(mci_places *places, int64_t variable) {
  mci_index *index = draft_index(places, 0, 1);
  index->terms[index->term_count++] = (mci_term){variable, 1};
  return finish_index(places, index);
}

static int derived_index(mci_places *places, mci_derived derived) {
  return mci_variable_index(
      places, MCI_MAX_LOOPS + mci_intern(places->pool, &places->derived, &derived, sizeof derived));
}

int mci_add_multiple(mci_places *places, int first, int second, int64_t factor) {
  if (factor == 0) return first;
  const mci_index *a = mci_index_at(places, first), *b = mci_index_at(places, second);
  mci_index *sum =
      draft_index(places, a->offset + b->offset * factor, a->term_count + b->term_count);
  for (int64_t i = 0, j = 0; i < a->term_count || j < b->term_count;) {
    const int64_t mine = i < a->term_count ? a->terms[i].variable : INT64_MAX;
    const int64_t theirs = j < b->term_count ? b->terms[j].variable : INT64_MAX;
    mci_term term = {mci_min(mine, theirs), 0};
    if (mine == term.variable) term.factor += a->terms[i++].factor;
    if (theirs == term.variable) term.factor += b->terms[j++].factor * factor;
    if (term.factor) sum->terms[sum->term_count++] = term;
  }
  return finish_index(places, sum);
}

static void range_of(const mci_places *places, const mci_index *index, int64_t *low,
                     int64_t *high) {
  *low = *high = index->offset;
  for (int64_t i = 0; i < index->term_count; i++) {
    const mci_term term = index->terms[i];
    const int64_t size = term.variable < MCI_MAX_LOOPS
                             ? places->extent[term.variable]
                             : mci_derived_at(places, term.variable)->size;
    *(term.factor < 0 ? low : high) += term.factor * (size - 1);
  }
}

/* Splits an index into quotient * divisor + remainder, if the remainder is from 0 to divisor - 1
 * without any division at run time. */
static bool divide_exactly(mci_places *places, int id, int64_t divisor, int *quotient,
                           int *remainder) {
  const mci_index *index = mci_index_at(places, id);
  mci_index *whole = draft_index(places, 0, index->term_count);
  mci_index *rest = draft_index(places, index->offset, index->term_count);
  for (int64_t i = 0; i < index->term_count; i++) {
    const mci_term term = index->terms[i];
    if (term.factor % divisor) {
      rest->terms[rest->term_count++] = term;
    } else {
      whole->terms[whole->term_count++] = (mci_term){term.variable, term.factor / divisor};
    }
  }
  int64_t low, high;
  range_of(places, rest, &low, &high);
  whole->offset = low / divisor - (low % divisor < 0);
  rest->offset -= whole->offset * divisor;
  if (high - whole->offset * divisor >= divisor) return false;
  *quotient = finish_index(places, whole);
  *remainder = finish_index(places, rest);
  return true;
}

/* index / divisor % size */
static int digit(mci_places *places, int index, int64_t divisor, int64_t size) {
  int quotient, result, unused;
  if (size == 1) return constant_index(places, 0);
  if (divide_exactly(places, index, divisor, &quotient, &unused) &&
      divide_exactly(places, quotient, size, &unused, &result)) {
    return result;
  }
  return derived_index(places, (mci_derived){index, divisor, size});
}

/* The depth of this recursion is that of the reshapes within one stage. */
int mci_substitute(mci_places *places, int id, const int *positions) {
  const mci_index *index = mci_index_at(places, id);
  int sum = constant_index(places, index->offset);
  for (int64_t i = 0; i < index->term_count; i++) {
    const mci_term term = index->terms[i];
    int value;
    if (term.variable < MCI_MAX_LOOPS) {
      value = positions[term.variable];
    } else if (mci_derived_at(places, term.variable)->divisor < 0) {
      value = mci_variable_index(places, term.variable); /* Its request has a place of its own. */
    } else {
      mci_derived derived = *mci_derived_at(places, term.variable);
      derived.index = mci_substitute(places, (int)derived.index, positions);
      value = derived.divisor ? digit(places, (int)derived.index, derived.divisor, derived.size)
                              : derived_index(places, derived);
    }
    sum = mci_add_multiple(places, sum, value, term.factor);
  }
  return sum;
}

/* Where two neighbouring digits of one number are weighted as they were in it, they are one digit.
 * That undoes a reshape over contiguous memory. Gives the same index if there are none. */
static int join_two_digits(mci_places *places, int id) {
  const mci_index *index = mci_index_at(places, id);
  for (int64_t i = 0; i < index->term_count; i++) {
    for (int64_t j = 0; j < index->term_count; j++) {
      const mci_term low = index->terms[i], high = index->terms[j];
      if (low.variable < MCI_MAX_LOOPS || high.variable < MCI_MAX_LOOPS) continue;
      const mci_derived a = *mci_derived_at(places, low.variable),
                        b = *mci_derived_at(places, high.variable);
      if (a.index != b.index || a.divisor <= 0 || b.divisor != a.divisor * a.size ||
          high.factor != low.factor * a.size) {
        continue;
      }
      id = mci_add_multiple(places, id, mci_variable_index(places, low.variable), -low.factor);
      id = mci_add_multiple(places, id, mci_variable_index(places, high.variable), -high.factor);
      return mci_add_multiple(places, id, digit(places, (int)a.index, a.divisor, a.size * b.size),
                              low.factor);
    }
  }
  return id;
}

int mci_offset_of(mci_places *places, int place, int rank, const int64_t *strides) {
  int sum = constant_index(places, 0);
  for (int axis = 0; axis < rank; axis++) {
    sum = mci_add_multiple(places, sum, mci_place_at(places, place)[axis], strides[axis]);
  }
  for (int joined; (joined = join_two_digits(places, sum)) != sum;) sum = joined;
  return sum;
}

static int finish_place(mci_places *places, const int *indices, int rank) {
  return mci_intern(places->pool, &places->places, indices, (size_t)rank * sizeof *indices);
}

int mci_identity_place(mci_places *places, const mci_node *node) {
  int indices[MC_MAX_RANK] = {0};
  for (int axis = 0; axis < node->rank; axis++) {
    indices[axis] =
        node->shape[axis] == 1 ? constant_index(places, 0) : mci_variable_index(places, axis);
  }
  return finish_place(places, indices, node->rank);
}

int mci_shifted_place(mci_places *places, int place, int rank, int axis, int64_t shift) {
  int indices[MC_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++) indices[i] = mci_place_at(places, place)[i];
  indices[axis] = mci_add_multiple(places, indices[axis], constant_index(places, 1), shift);
  return finish_place(places, indices, rank);
}

int mci_broadcast_place(mci_places *places, int place, int rank, const mci_node *operand) {
  int indices[MC_MAX_RANK] = {0};
  for (int axis = 0; axis < operand->rank; axis++) {
    indices[axis] = operand->shape[axis] == 1
                        ? constant_index(places, 0)
                        : mci_place_at(places, place)[rank - operand->rank + axis];
  }
  return finish_place(places, indices, operand->rank);
}

static int view_index(mci_places *places, int place, const mci_node *view, int source_axis) {
  int index = constant_index(places, view->parameters[source_axis]);
  for (int axis = 0; axis < view->rank; axis++) {
    const int64_t *step = mci_view_step(view->parameters, view->operands[0]->rank, axis);
    index = mci_add_multiple(places, index, mci_place_at(places, place)[axis], step[source_axis]);
  }
  return index;
}

int mci_source_place(mci_places *places, int place, const mci_node *node) {
  const mci_node *source = node->operands[0];
  int indices[MC_MAX_RANK] = {0}, flat = 0;
  int64_t strides[MC_MAX_RANK];
  if (node->kind == MCI_RESHAPE) {
    mci_dense_strides(node->rank, node->shape, strides);
    flat = mci_offset_of(places, place, node->rank, strides);
    mci_dense_strides(source->rank, source->shape, strides);
  }
  for (int axis = 0; axis < source->rank; axis++) {
    const int64_t size = source->shape[axis];
    if (size == 1) {
      indices[axis] = constant_index(places, 0);
    } else if (node->kind == MCI_VIEW) {
      indices[axis] = view_index(places, place, node, axis);
    } else if (node->kind == MCI_RESHAPE) {
      indices[axis] = digit(places, flat, strides[axis], size);
    } else { /* Padding reads the last element, and then discards it. */
      const int index = mci_place_at(places, place)[axis];
      indices[axis] =
          size == node->shape[axis] ? index : derived_index(places, (mci_derived){index, 0, size});
    }
  }
  return finish_place(places, indices, source->rank);
}

int mci_gathered_place(mci_places *places, int place, const mci_node *node, int request) {
  const mci_node *source = node->operands[0];
  const int along = mci_gather_axis(node);
  int indices[MC_MAX_RANK] = {0};
  for (int axis = 0; axis < source->rank; axis++) {
    const int own = axis < along ? axis : axis - 1 + mci_gather_span(node);
    const int64_t size = source->shape[axis];
    indices[axis] = size == 1 ? constant_index(places, 0)
                    : axis == along
                        ? derived_index(places, (mci_derived){request, ~(int64_t)node->op, size})
                        : mci_place_at(places, place)[own];
  }
  return finish_place(places, indices, source->rank);
}

int mci_reduced_place(mci_places *places, int place, const mci_node *node, const int *loops) {
  int indices[MC_MAX_RANK] = {0};
  for (int axis = 0; axis < node->rank; axis++) {
    indices[axis] = node->parameters[0] >> axis & 1 ? mci_variable_index(places, *loops++)
                                                    : mci_place_at(places, place)[axis];
  }
  return finish_place(places, indices, node->rank);
}

uint64_t mci_place_loops(const mci_places *places, int place, int rank, bool *one_to_one) {
  uint64_t loops = 0;
  *one_to_one = true;
  for (int axis = 0; axis < rank; axis++) {
    const mci_index *index = mci_index_at(places, mci_place_at(places, place)[axis]);
    /* Terms are distinct positions if each factor outreaches all the smaller ones together. */
    for (int64_t i = 0; i < index->term_count; i++) {
      const mci_term term = index->terms[i];
      if (term.variable >= MCI_MAX_LOOPS) {
        *one_to_one = false;
        return mci_first_loops(MCI_MAX_LOOPS);
      }
      int64_t reach = 0;
      for (int64_t j = 0; j < index->term_count; j++) {
        const mci_term other = index->terms[j];
        if (j == i || other.variable >= MCI_MAX_LOOPS ||
            mci_abs(other.factor) > mci_abs(term.factor))
          continue;
        reach += mci_abs(other.factor) * (places->extent[other.variable] - 1);
      }
      *one_to_one &= reach < mci_abs(term.factor);
      loops |= UINT64_C(1) << term.variable;
    }
  }
  return loops;
}

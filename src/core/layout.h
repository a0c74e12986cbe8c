/* Strided layouts: which addresses they cover. */
#ifndef MATC_CORE_LAYOUT_H
#define MATC_CORE_LAYOUT_H

#include "core/shape.h"

typedef struct {
  char *address; /* of the first element */
  int element_bytes, rank;
  const int64_t *shape, *strides; /* Strides are in elements. No size is zero. */
} mci_layout;

/* The lowest and highest offsets of elements from the first. False on overflow. */
bool mci_reach(int rank, const int64_t *shape, const int64_t *strides, int64_t *low, int64_t *high);

/* Checks a shape and strides that the user gave. With none they are row-major. The reach of an
 * empty tensor ends before it starts. */
mc_status mci_check_layout(const mc_shape *shape, const mc_shape *given, mc_shape *strides,
                           int64_t *low, int64_t *high);

/* From the lowest byte up to, but not including, `end`. */
typedef struct {
  uintptr_t begin, end;
} mci_span;

/* A tensor's reach was checked for overflow when it was made. */
static inline mci_span mci_span_of(const mci_layout *layout) {
  int64_t low = 0, high = 1;
  for (int axis = 0; axis < layout->rank; axis++) {
    const int64_t length = (layout->shape[axis] - 1) * layout->strides[axis];
    if (length < 0) {
      low += length;
    } else {
      high += length;
    }
  }
  const uintptr_t address = (uintptr_t)layout->address;
  return (mci_span){address + (uintptr_t)(low * layout->element_bytes),
                    address + (uintptr_t)(high * layout->element_bytes)};
}

/* These two are exact, but say true when an answer would take too long. */
bool mci_overlap(const mci_layout *a, const mci_layout *b);
bool mci_repeats_addresses(int rank, const int64_t *shape, const int64_t *strides);

/* Whether every index gives the same address in both. */
bool mci_same_layout(const mci_layout *a, const mci_layout *b);

bool mci_is_row_major(int rank, const int64_t *shape, const int64_t *strides);

/* Strides that give the same row-major elements another shape; false if there are none. */
bool mci_restride(int rank, const int64_t *shape, const int64_t *strides, int new_rank,
                  const int64_t *new_shape, int64_t *new_strides);

/* Copies the elements between two blocks of host memory that have this layout. */
void mci_copy_elements(const mci_layout *to, const char *from);

#endif

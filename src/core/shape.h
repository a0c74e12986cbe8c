/* Shapes, axes and indices. */
#ifndef MATC_CORE_SHAPE_H
#define MATC_CORE_SHAPE_H

#include <matc/types.h>

/* No shape has more elements, so that byte counts and the markers in lists cannot overflow. */
#define MCI_MAX_COUNT (INT64_C(1) << 56)

static inline int64_t mci_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t mci_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t mci_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t mci_divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline size_t mci_round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/* "[10, 20]". Use it as mci_show(...).text within one expression. */
typedef struct {
  char text[MC_MAX_RANK * 22 + 3];
} mci_list_text;
mci_list_text mci_show(int rank, const int64_t *items);

/* Checks the length of a list that the user made. */
mc_status mci_check_list(const mc_shape *list);

/* Checks that sizes are not negative and not too many, and gives the number of elements. */
mc_status mci_check_shape(int rank, const int64_t *shape, int64_t *count);

/* Resolve what may count from the end, and check its range. */
mc_status mci_resolve_axis(int64_t axis, int rank, int *resolved);
/* The same for one of a set of distinct axes, which `seen` collects as bits. */
mc_status mci_resolve_new_axis(int64_t axis, int rank, uint32_t *seen, int *resolved);
mc_status mci_resolve_index(int64_t index, int axis, int64_t size, int64_t *resolved);

/* Turns MC_END - k into size - k, and a negative position into size + position. */
int64_t mci_from_end(int64_t position, int64_t size);

bool mci_same_shape(int rank, const int64_t *shape, int other_rank, const int64_t *other);
bool mci_broadcasts_to(int rank, const int64_t *shape, int to_rank, const int64_t *to);

/* Widens `shape` so that `other` broadcasts to it. */
mc_status mci_broadcast(mc_shape *shape, int other_rank, const int64_t *other);

/* Row-major. */
void mci_dense_strides(int rank, const int64_t *shape, int64_t *strides);

mc_status mci_check_rank(int rank);

#endif

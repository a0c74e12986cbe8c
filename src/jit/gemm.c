/* Modes that run on evenly in every matrix are merged. The summed ones must then be one, which is
 * k. One of the left operand's is m, one of the right's is n, and all the rest are the batch. */
#include "jit/gemm.h"

#include <limits.h>
#include <math.h>

/* In multiply-adds. A launch takes one batch axis, and a tile is the least that a GEMM works on. */
static const struct {
  double launch, call, element, copy_launch, copied_element;
  int64_t tile;
} prices[] = {[MCI_HOST_DIALECT] = {0, 4096, 12, 1 << 17, 48, 1},
              [MCI_CUDA_DIALECT] = {1e8, 0, 40, 1.5e8, 80, 32}};

double mci_traffic_cost(mci_dialect dialect, int64_t elements) {
  return prices[dialect].copied_element * (double)elements;
}

double mci_copy_cost(mci_dialect dialect, int64_t elements) {
  return prices[dialect].copy_launch + mci_traffic_cost(dialect, elements);
}

static bool runs_on_into(const mci_gemm_mode *inner, const mci_gemm_mode *outer) {
  for (int which = 0; which < MCI_MATRICES; which++) {
    if (outer->stride[which] != inner->size * inner->stride[which]) return false;
  }
  return inner->summed == outer->summed && inner->size * outer->size <= INT_MAX;
}

static bool merge_a_pair(mci_gemm_modes *modes) {
  mci_gemm_mode *items = modes->items;
  for (int inner = 0; inner < modes->count; inner++) {
    for (int outer = 0; outer < modes->count; outer++) {
      if (inner == outer || !runs_on_into(&items[inner], &items[outer])) continue;
      items[inner].size *= items[outer].size;
      for (modes->count--; outer < modes->count; outer++) items[outer] = items[outer + 1];
      return true;
    }
  }
  return false;
}

/* Whether elements are at i * leading + j. */
static bool is_by_rows(const mci_gemm_mode *rows, const mci_gemm_mode *columns, int which,
                       int64_t *leading) {
  *leading = rows->size == 1 ? columns->size : rows->stride[which];
  return (columns->size == 1 || columns->stride[which] == 1) && *leading >= columns->size &&
         *leading <= INT_MAX;
}

static bool describe_input(const mci_gemm_mode *rows, const mci_gemm_mode *columns, int which,
                           mci_matmul *matmul) {
  const int source = mci_after_swap(matmul, which);
  matmul->transposed[which] = !is_by_rows(rows, columns, source, &matmul->leading[which]);
  return !matmul->transposed[which] || is_by_rows(columns, rows, source, &matmul->leading[which]);
}

static bool describe(const mci_gemm_modes *modes, const mci_gemm_mode *m, const mci_gemm_mode *n,
                     const mci_gemm_mode *k, mci_matmul *matmul) {
  if (m->stride[mci_after_swap(matmul, MCI_RIGHT)] || n->stride[mci_after_swap(matmul, MCI_LEFT)] ||
      mci_max(m->size, n->size) > INT_MAX ||
      !is_by_rows(m, n, MCI_PRODUCT, &matmul->leading[MCI_PRODUCT]) ||
      !describe_input(m, k, MCI_LEFT, matmul) || !describe_input(k, n, MCI_RIGHT, matmul)) {
    return false;
  }
  matmul->m = m->size, matmul->n = n->size, matmul->k = k->size;
  matmul->addend_rows = m->stride[MCI_ADDEND], matmul->addend_columns = n->stride[MCI_ADDEND];
  matmul->batch_rank = 0;
  for (const mci_gemm_mode *mode = modes->items; mode < modes->items + modes->count; mode++) {
    if (mode == m || mode == n || mode == k) continue;
    __typeof__(*matmul->batch) *axis = &matmul->batch[matmul->batch_rank++];
    axis->size = mode->size;
    for (int which = 0; which < MCI_MATRICES; which++) {
      axis->stride[which] = mode->stride[mci_after_swap(matmul, which)];
      if (axis->stride[which] < 0) return false;
    }
  }
  return true;
}

/* BLAS reads a vector with gaps one element at a time. */
static double weighted_elements(const mci_matmul *matmul, int which, int64_t rows,
                                int64_t columns) {
  enum { GAP_WEIGHT = 8 };
  const bool gaps = (matmul->transposed[which] ? rows : columns) == 1 && matmul->leading[which] > 1;
  return (double)rows * (double)columns * (gaps ? GAP_WEIGHT : 1);
}

static double cost_of(const mci_matmul *matmul, mci_dialect dialect) {
  const __typeof__(*prices) *price = &prices[dialect];
  const int64_t m = matmul->m, n = matmul->n, k = matmul->k, tile = price->tile;
  int64_t calls = 1, longest = 1;
  for (int axis = 0; axis < matmul->batch_rank; axis++) {
    calls *= matmul->batch[axis].size;
    longest = mci_max(longest, matmul->batch[axis].size);
  }
  const double results =
      (double)(mci_divide_up(m, tile) * tile) * (double)(mci_divide_up(n, tile) * tile);
  const double elements = weighted_elements(matmul, MCI_LEFT, m, k) +
                          weighted_elements(matmul, MCI_RIGHT, k, n) +
                          weighted_elements(matmul, MCI_PRODUCT, m, n);
  return (double)calls * (price->launch / (double)longest + price->call + results * (double)k +
                          price->element * elements);
}

double mci_describe_gemm(const mci_gemm_modes *given, mci_dialect dialect, mci_matmul *matmul) {
  mci_gemm_modes modes = {0};
  for (int i = 0; i < given->count; i++) {
    if (given->items[i].size > 1) modes.items[modes.count++] = given->items[i];
  }
  while (merge_a_pair(&modes)) continue;
  static const mci_gemm_mode none = {.size = 1};
  const mci_gemm_mode *k = &none, *sides[MC_MAX_RANK + 1] = {&none};
  int side_count = 1;
  for (int i = modes.count; i--;) {
    if (modes.items[i].summed && k != &none) return INFINITY;
    *(modes.items[i].summed ? &k : &sides[side_count++]) = &modes.items[i];
  }
  double least = INFINITY;
  mci_matmul tried = *matmul;
  for (int swapped = 0; swapped < 2; swapped++) {
    tried.swapped = swapped;
    for (int i = 0; i < side_count * side_count; i++) {
      const mci_gemm_mode *m = sides[i / side_count], *n = sides[i % side_count];
      if ((m == n && m != &none) || !describe(&modes, m, n, k, &tried)) continue;
      const double cost = cost_of(&tried, dialect);
      if (cost >= least) continue;
      least = cost;
      *matmul = tried;
    }
  }
  return least;
}

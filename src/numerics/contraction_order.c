/* The order of a contraction's products. A few operands get the cheapest of all orders. More than
 * that are first brought down to a few, by the products that shrink them most. */
#include <math.h>
#include <stdlib.h>

#include "numerics/product.h"

enum { FEW = 8, SETS = 1 << FEW, FEW_MODES = FEW * MC_MAX_RANK };

/* In multiply-adds: writing an element and reading it back, and a result that no node can hold. */
static const double element_cost = 8, impossible_cost = 1e200;

static int add_own_modes(const mci_moded *operand, const mci_moded *other, int *kept, int count) {
  for (int axis = 0; axis < operand->node->rank; axis++) {
    const int mode = operand->modes[axis];
    if (mode != MCI_NO_MODE && mci_axis_of_mode(other, mode) < 0) kept[count++] = mode;
  }
  return count;
}

/* What a product keeps: the larger operand's modes, with the smaller's in place of the summed ones.
 * A GEMM can write that, and a run of such products leaves the modes in their first order. Gives
 * how many there are, which may be more than a list holds. */
static int kept_modes(const mci_moded *left, const mci_moded *right, const mci_mode *modes,
                      int kept[2 * MC_MAX_RANK]) {
  const bool swaps = right->node->count > left->node->count;
  const mci_moded *larger = swaps ? right : left, *smaller = swaps ? left : right;
  int count = 0;
  bool inserted = false;
  for (int axis = 0; axis < larger->node->rank; axis++) {
    const int mode = larger->modes[axis];
    if (mode == MCI_NO_MODE) continue;
    if (modes[mode].holders > 2 || mci_axis_of_mode(smaller, mode) < 0) {
      kept[count++] = mode;
    } else if (!inserted) {
      count = add_own_modes(smaller, larger, kept, count);
      inserted = true;
    }
  }
  return inserted ? count : add_own_modes(smaller, larger, kept, count);
}

static void count_holders(const mci_moded *operand, mci_mode *modes, int change) {
  for (int axis = 0; axis < operand->node->rank; axis++) {
    if (operand->modes[axis] != MCI_NO_MODE) modes[operand->modes[axis]].holders += change;
  }
}

/* Its node is NULL after an error. */
static mci_moded intermediate(const mci_moded *left, const mci_moded *right, mci_mode *modes) {
  mci_moded product = {0};
  if (!left->node || !right->node) return product;
  int kept[2 * MC_MAX_RANK];
  mci_mode_list list = {.rank = kept_modes(left, right, modes, kept)};
  if (list.rank > MC_MAX_RANK) {
    mci_set_pending(MC_ERROR_LIMIT, "a product on the way has %d modes, and the limit is %d",
                    list.rank, MC_MAX_RANK);
    return product;
  }
  for (int axis = 0; axis < list.rank; axis++) product.modes[axis] = list.modes[axis] = kept[axis];
  product.node = mci_product(left, right, &list, MCI_PREFER_KERNEL);
  if (!product.node) return product;
  count_holders(left, modes, -1);
  count_holders(right, modes, -1);
  count_holders(&product, modes, 1);
  return product;
}

/* Sets of operands are bits. The result is one more holder, which no set has. */
typedef struct {
  int mode_count;
  unsigned holders[FEW_MODES];
  double size[FEW_MODES];
  unsigned left_part[SETS]; /* of each set's last product */
} search;

static bool survives(unsigned holders, unsigned set) { return holders & set && holders & ~set; }

static void list_modes(search *orders, const mci_moded *operands, size_t count,
                       const mci_mode *modes) {
  int known[FEW_MODES];
  orders->mode_count = 0;
  for (size_t i = 0; i < count; i++) {
    for (int axis = 0; axis < operands[i].node->rank; axis++) {
      const int mode = operands[i].modes[axis];
      if (mode == MCI_NO_MODE) continue;
      int at = 0;
      while (at < orders->mode_count && known[at] != mode) at++;
      if (at == orders->mode_count) {
        known[orders->mode_count++] = mode;
        orders->holders[at] = 0;
        orders->size[at] = (double)modes[mode].size;
      }
      orders->holders[at] |= 1U << i;
    }
  }
  for (int at = 0; at < orders->mode_count; at++) {
    if (__builtin_popcount(orders->holders[at]) < modes[known[at]].holders)
      orders->holders[at] |= SETS;
  }
}

static double cost_of_holding(const search *orders, unsigned set) {
  double cost = element_cost;
  int rank = 0;
  for (int i = 0; i < orders->mode_count; i++) {
    if (survives(orders->holders[i], set)) cost *= orders->size[i], rank++;
  }
  return rank > MC_MAX_RANK ? impossible_cost : cost;
}

static double cost_of_multiplying(const search *orders, unsigned left, unsigned right) {
  double cost = 1;
  for (int i = 0; i < orders->mode_count; i++) {
    if (survives(orders->holders[i], left) || survives(orders->holders[i], right))
      cost *= orders->size[i];
  }
  return cost;
}

static void find_best_order(search *orders, unsigned all) {
  double costs[SETS];
  for (unsigned set = 1; set <= all; set++) {
    const unsigned first = set & -set, others = set ^ first;
    costs[set] = others ? INFINITY : 0;
    if (!others) continue;
    for (unsigned right = others; right; right = (right - 1) & others) {
      const unsigned left = set ^ right;
      const double cost = costs[left] + costs[right] + cost_of_multiplying(orders, left, right);
      if (cost > costs[set]) continue;
      costs[set] = cost;
      orders->left_part[set] = left;
    }
    costs[set] += cost_of_holding(orders, set);
  }
}

static mci_node *product_of_few(mci_moded *operands, size_t count, mci_mode *modes,
                                const mci_mode_list *result) {
  search orders;
  list_modes(&orders, operands, count, modes);
  const unsigned all = (1U << count) - 1;
  find_best_order(&orders, all);
  /* Each set comes after the one that it is a part of, and takes its first operand's place. */
  unsigned sets[2 * FEW] = {all};
  int listed = 1;
  for (int i = 0; i < listed; i++) {
    if (!(sets[i] & (sets[i] - 1))) continue;
    sets[listed++] = orders.left_part[sets[i]];
    sets[listed++] = sets[i] ^ orders.left_part[sets[i]];
  }
  for (; listed > 3; listed -= 2) {
    mci_moded *left = &operands[__builtin_ctz(sets[listed - 2])];
    *left = intermediate(left, &operands[__builtin_ctz(sets[listed - 1])], modes);
    if (!left->node) return NULL;
  }
  return mci_product(&operands[0], &operands[__builtin_ctz(sets[2])], result, MCI_PREFER_KERNEL);
}

typedef struct {
  size_t with;
  bool shares; /* a mode. An outer product is the last resort, although it may look small. */
  double growth;
} partner;

static bool is_better(partner a, partner b) {
  return a.shares != b.shares ? a.shares : a.growth < b.growth;
}

static partner as_partner(const mci_moded *operands, size_t own, size_t with,
                          const mci_mode *modes) {
  const mci_moded *left = &operands[own], *right = &operands[with];
  int kept[2 * MC_MAX_RANK];
  const int rank = kept_modes(left, right, modes, kept);
  double size = 1;
  for (int i = 0; i < rank; i++) size *= (double)modes[kept[i]].size;
  const double a = (double)left->node->count, b = (double)right->node->count;
  if (rank > MC_MAX_RANK) return (partner){with, false, impossible_cost};
  return (partner){with, size < a * b, size - a - b};
}

/* Among the operands that are left, which are those with a node. */
static partner best_partner(const mci_moded *operands, size_t count, size_t own,
                            const mci_mode *modes) {
  partner best = {own, false, INFINITY};
  for (size_t with = 0; with < count; with++) {
    if (with == own || !operands[with].node) continue;
    const partner tried = as_partner(operands, own, with, modes);
    if (is_better(tried, best)) best = tried;
  }
  return best;
}

/* A product changes no other pair's growth, so an operand keeps its partner until that is taken.
 * Only a new operand need find its pairs with the old ones. */
static bool multiply_greedily(mci_moded *operands, size_t count, mci_mode *modes,
                              partner *partners) {
  for (size_t i = 0; i < count; i++) partners[i] = best_partner(operands, count, i, modes);
  for (size_t remaining = count; remaining > FEW; remaining--) {
    size_t left = 0;
    for (size_t i = 1; i < count; i++) {
      if (operands[i].node && (!operands[left].node || is_better(partners[i], partners[left])))
        left = i;
    }
    const size_t right = partners[left].with;
    operands[left] = intermediate(&operands[left], &operands[right], modes);
    if (!operands[left].node) return false;
    operands[right].node = NULL;
    for (size_t i = 0; i < count; i++) {
      if (!operands[i].node || i == left || (partners[i].with != left && partners[i].with != right))
        continue;
      const partner heir = as_partner(operands, i, left, modes);
      partners[i] = is_better(partners[i], heir) ? best_partner(operands, count, i, modes) : heir;
    }
    partners[left] = best_partner(operands, count, left, modes);
  }
  return true;
}

mci_node *mci_product_of_many(mci_moded *operands, size_t count, mci_mode *modes,
                              const mci_mode_list *result) {
  if (count == 2) return mci_product(&operands[0], &operands[1], result, MCI_PREFER_KERNEL);
  if (count <= FEW) return product_of_few(operands, count, modes, result);
  partner *partners = malloc(count * sizeof *partners);
  if (!partners) return mci_fail_null(MC_ERROR_MEMORY, "out of memory");
  const bool done = multiply_greedily(operands, count, modes, partners);
  free(partners);
  if (!done) return NULL;
  for (size_t from = 0, to = 0; from < count; from++) {
    if (operands[from].node) operands[to++] = operands[from];
  }
  return product_of_few(operands, FEW, modes, result);
}

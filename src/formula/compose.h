/* Formulas for the library's own builders, so that a composed function reads as its definition. */
#ifndef MATC_FORMULA_COMPOSE_H
#define MATC_FORMULA_COMPOSE_H

#include "expr/call.h"
#include "expr/elementwise.h"

/* As MC, but it takes nodes and C numbers and gives a node; NULL if any operand is NULL.
 *
 *   MCI_FORMULA(sum(x * x, axis) / (n - ddof), x, axis, n, ddof) */
#define MCI_FORMULA(text, ...)                                                        \
  mci_compose(#text, #__VA_ARGS__, (mci_node *[]){MCI_MAP(MCI_AS_NODE, __VA_ARGS__)}, \
              MCI_COUNT(__VA_ARGS__))
mci_node *mci_compose(const char *text, const char *names, mci_node *const *operands, size_t count);

/* A builder by name, for options that a formula cannot spell, such as a dtype or a list in a
 * variable.
 *
 *   MCI_CALL("permute", (x), axes) */
#define MCI_CALL(name, operands, ...)                                                        \
  mci_build(mci_find_builder(name, sizeof(name) - 1), (mci_node *[]){MCI_AS_NODES operands}, \
            MCI_COUNT operands, MCI_OPTIONS(__VA_ARGS__))

static inline mci_node *mci_same_node(mci_node *node) { return node; }
static inline mci_node *mci_weak_truth(bool value) {
  return mci_weak((mci_scalar){.dtype = MC_BOOL, .integer = value});
}

/* clang-format off */
#define MCI_AS_NODE(x) _Generic((x), mci_node *: mci_same_node, bool: mci_weak_truth,            \
  double: mci_weak_real, float: mci_weak_real, default: mci_weak_integer)(x)
/* clang-format on */
#define MCI_AS_NODES(...) MCI_MAP(MCI_AS_NODE, __VA_ARGS__)

#endif

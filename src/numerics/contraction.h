/* Contractions, for composing other builders. */
#ifndef MATC_NUMERICS_CONTRACTION_H
#define MATC_NUMERICS_CONTRACTION_H

#include <matc/contractions.h>

#include "expr/node.h"
#include "expr/options.h"

/* Einsum with integer labels. Lists may have MC_ELLIPSIS, and sizes of 1 broadcast. */
typedef struct {
  mci_node *const *operands;
  const mc_shape *labels; /* of each operand */
  size_t count;
  const mc_shape *result; /* NULL for the labels that appear once, in rising order */
  bool letters;           /* Messages show the labels as characters. */

  /* After an error: the list and the item to blame, where list `count` is the result's. */
  size_t bad_list;
  int bad_item; /* -1 if no label is to blame */
} mci_contraction;

/* It checks, promotes, and chooses the order. Nothing is conjugated. */
mci_node *mci_contract(mci_contraction *contraction);

/* The same for two operands, as tensordot, outer and kron need it. */
static inline mci_node *mci_contract_two(mci_node *left, mc_shape left_labels, mci_node *right,
                                         mc_shape right_labels, mc_shape result) {
  if (!left || !right) return NULL;
  return mci_contract(&(mci_contraction){.operands = (mci_node *[]){left, right},
                                         .labels = (mc_shape[]){left_labels, right_labels},
                                         .count = 2,
                                         .result = &result});
}

/* mc_matmul. */
mci_node *mci_matrix_product(mci_node *left, mci_node *right);

#define MCI_SCALING_OPTIONS (MCI_TAKES(ALPHA) | MCI_TAKES(BETA))
/* Applies MC_ALPHA and MC_BETA, in the form that jit/scaling.c looks for. */
mci_node *mci_scale_product(mci_node *product, const mci_options *options);

#endif

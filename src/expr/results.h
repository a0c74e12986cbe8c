/* Functions that have several results. */
#ifndef MATC_EXPR_RESULTS_H
#define MATC_EXPR_RESULTS_H

#include <matc/preprocessor.h>

#include "expr/node.h"

/* What such a builder returns. Its macro takes it apart with mc_result. */
#define MCI_RESULTS(...) mci_several((mci_node *[]){__VA_ARGS__}, MCI_COUNT(__VA_ARGS__))
mci_node *mci_several(mci_node *const *results, size_t count);

static inline mci_node *mci_result(const mci_node *several, int number) {
  return several ? several->operands[number] : NULL;
}

#endif

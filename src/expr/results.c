#include "expr/results.h"

#include <matc/lift.h>

#include "expr/handle.h"

mci_node *mci_several(mci_node *const *results, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!results[i]) return NULL;
  }
  return mci_new_node(MCI_SEVERAL, MC_BOOL, 0, NULL, results, count, 0);
}

mc_expr mc_result(mc_expr several, int number) {
  mci_node *node = mci_resolve(several);
  if (node && (node->kind != MCI_SEVERAL || (uint32_t)number >= node->operand_count))
    node = mci_fail_null(MC_ERROR_VALUE, "the handle has no result number %d", number);
  return mci_built(mci_result(node, number), NULL, "mc_result");
}

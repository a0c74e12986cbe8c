#include "expr/fused.h"

#include "expr/custom.h"
#include "expr/elementwise.h"

static mci_node *stand_in(mc_dtype dtype, int first_word) {
  mci_node *node = mci_scalar_node(dtype, MCI_STAND_IN);
  if (node) node->first_word = first_word;
  return node;
}

mci_node *mci_expand(const mci_node *fused, int first_word) {
  mci_node *nodes[MCI_MAX_RECIPE_STEPS] = {0}, *node = NULL;
  for (int i = 0; i < fused->recipe->step_count; i++) {
    const mci_recipe_step *step = &fused->recipe->steps[i];
    mci_node *operands[] = {nodes[step->operands[0]], nodes[step->operands[1]],
                            nodes[step->operands[2]]};
    nodes[i] = node =
        step->kind == MCI_RECIPE_OPERAND  ? fused->operands[step->place]
        : step->kind == MCI_RECIPE_SCALAR ? stand_in(step->dtype, first_word + step->place)
        : step->kind == MCI_RECIPE_CALLEE ? mci_callee_node(step->callee)
                                          : mci_map((mci_op)step->op, step->dtype, operands);
    if (!node) return NULL;
  }
  return node;
}

/* A fused node stands for a whole graph of elementwise operators, so that a run which finds its
 * plan never builds or walks that graph. Its recipe describes the graph; its parameters are the
 * words of the graph's scalars. */
#ifndef MATC_EXPR_FUSED_H
#define MATC_EXPR_FUSED_H

#include "expr/node.h"

enum { MCI_MAX_RECIPE_STEPS = 192 };

typedef enum {
  MCI_RECIPE_OPERAND,
  MCI_RECIPE_SCALAR,
  MCI_RECIPE_CALLEE,
  MCI_RECIPE_MAP
} mci_recipe_step_kind;

typedef struct {
  uint8_t kind, op;
  uint8_t operands[3]; /* earlier steps */
  int place;           /* among the node's operands, or of a scalar's first word */
  mc_dtype dtype;
  const struct mci_callee *callee;
} mci_recipe_step;

/* A recipe lasts as long as the process, so nodes do not count their references to it. */
typedef struct mci_recipe {
  uint32_t number; /* No other recipe has it. */
  int step_count;
  const mci_recipe_step *steps; /* The last is the result. */
} mci_recipe;

/* The node's graph, for the compiler. Its scalars have no values: they are stand-ins for the node's
 * words, which the run holds from `first_word` on. */
mci_node *mci_expand(const mci_node *fused, int first_word);

#endif

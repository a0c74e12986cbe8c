/* Builders by name. Every builder macro, mc_call and the formula parser arrive here, so all three
 * check their arguments alike and build the same graph. */
#ifndef MATC_EXPR_CALL_H
#define MATC_EXPR_CALL_H

#include "expr/node.h"
#include "expr/options.h"

typedef struct mci_builder mci_builder;

typedef struct {
  const mci_builder *builder;
  mci_node *const *operands;
  size_t operand_count;
  mci_options options;
} mci_arguments;

enum { MCI_ANY_COUNT = -1 };

struct mci_builder {
  const char *name; /* with its "mc_" */
  mci_node *(*build)(const mci_arguments *);
  int variant;       /* for a function that serves several builders */
  int operand_count; /* or MCI_ANY_COUNT */
  mci_signature signature;
  int values_before_statements; /* with takes_statements: how many operands are not statements */
  bool takes_statements;
};

/* `name` has no prefix and need not end in a zero. NULL if there is none; that sets no error. */
const mci_builder *mci_find_builder(const char *name, size_t length);

/* Checks the arguments and builds. Each operand is one use of it, which draws random numbers. */
mci_node *mci_build(const mci_builder *builder, mci_node *const *operands, size_t operand_count,
                    const mc_opt *options, size_t option_count);

/* The same from handles, for a name that is known to exist. */
mci_node *mci_build_named(const char *name, const mc_expr *operands, size_t operand_count,
                          const mc_opt *options, size_t option_count);

/* An option's operand, as one use of it; `otherwise` if the option was not given, and NULL on an
 * error. */
mci_node *mci_option_operand(const mci_options *parsed, mc_opt_key key, mci_node *otherwise);

/* Whether it is in the op table or among mci_elementwise_builders. Those look at no shape. */
bool mci_is_elementwise(const mci_builder *builder);

#define MCI_FAMILY(name) extern const mci_builder mci_##name##_builders[];
#include "expr/families.def"
#undef MCI_FAMILY
extern const mci_builder mci_op_builders[MCI_OP_COUNT];

#endif

/* The program's own operators.
 *
 * A node has at most three operands, so a call is several: MCI_OP_CALL takes an MCI_CALLEE and a
 * list. A list is its only member, or MCI_OP_ARGUMENTS of its first member and the rest. */
#ifndef MATC_EXPR_CUSTOM_H
#define MATC_EXPR_CUSTOM_H

#include "expr/call.h"

enum { MCI_MAX_SNIPPET_PARAMETERS = 32 };

/* It never changes, and lasts as long as the process. So in a key its address stands for its text.
 */
typedef struct {
  const char *name, *source;
  const char *site; /* of the definition, or NULL */
  int cost;         /* as in the op table */
  int parameter_count;
  mc_dtype result, parameters[MCI_MAX_SNIPPET_PARAMETERS]; /* MC_NO_DTYPE stands for T */
} mci_snippet;

/* A snippet with its T decided. That is MC_NO_DTYPE if it has none. */
typedef struct mci_callee {
  const mci_snippet *snippet;
  mc_dtype generic;
} mci_callee;

static inline mc_dtype mci_decided(const mci_callee *callee, mc_dtype dtype) {
  return dtype == MC_NO_DTYPE ? callee->generic : dtype;
}

mci_node *mci_callee_node(const mci_callee *callee);
static inline const mci_callee *mci_callee_of(const mci_node *node) {
  return (const mci_callee *)(intptr_t)node->parameters[0];
}

/* As mci_find_builder. */
const mci_builder *mci_find_custom(const char *name, size_t length);
mci_node *mci_build_custom(const mci_arguments *call);

/* snippet.c: fills in the cost and the dtypes from the name and the source, which is `text`. It
 * blanks the #include lines there. */
mc_status mci_read_snippet(mci_snippet *snippet, char *text);

#endif

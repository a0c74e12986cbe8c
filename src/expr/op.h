/* The operator table, as data. Its rows are in ops.def. */
#ifndef MATC_EXPR_OP_H
#define MATC_EXPR_OP_H

#include "core/dtype.h"

typedef enum {
#define MCI_OP(id, ...) MCI_OP_##id,
#include "expr/ops.def"
#undef MCI_OP
  MCI_OP_COUNT
} mci_op;

/* Operands are promoted to one dtype. A rule says what happens then. */
typedef enum {
  MCI_RULE_SAME,       /* the result has that dtype */
  MCI_RULE_ARITHMETIC, /* bool becomes i32 */
  MCI_RULE_MAGNITUDE,  /* complex operands give a real result */
  MCI_RULE_FLOATING,   /* bools and integers become floats */
  /* The rules above give a real float back as it is. */
  MCI_RULE_BITWISE,    /* only bools and integers */
  MCI_RULE_SHIFT,      /* the same, and bool becomes i32 */
  MCI_RULE_COMPARISON, /* the result is bool, and integers compare exactly */
  MCI_RULE_FLOAT_TEST, /* floating, and the result is bool */
  /* The table makes no builder for these two. */
  MCI_RULE_OWN_BUILDER, /* one is written for it */
  MCI_RULE_INTERNAL     /* users cannot name it: it is a step of other functions */
} mci_rule;

typedef struct {
  const char *text; /* NULL if there is none */
  bool on_vectors;
} mci_op_code;

typedef struct {
  const char *name;
  int arity;
  mci_rule rule;
  int cost;
  mci_op_code integer, real;
} mci_op_row;

extern const mci_op_row mci_ops[MCI_OP_COUNT];

static inline int mci_arity(mci_op op) {
  const int arity = mci_ops[op].arity;
  if (arity < 1 || arity > 3) __builtin_unreachable();
  return arity;
}

static inline bool mci_is_predicate(mci_op op) {
  return mci_ops[op].rule == MCI_RULE_COMPARISON || mci_ops[op].rule == MCI_RULE_FLOAT_TEST;
}

bool mci_takes_complex(mci_op op);
int mci_op_cost(mci_op op, mc_dtype dtype);

#endif

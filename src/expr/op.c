#include "expr/op.h"

#define VECTOR(code) \
  { #code, true }
#define SCALAR(code) \
  { #code, false }
#define NO_CODE \
  { NULL, false }

const mci_op_row mci_ops[MCI_OP_COUNT] = {
#define MCI_OP(id, name, arity, rule, cost, integer, real) \
  {#name, arity, MCI_RULE_##rule, cost, integer, real},
#include "expr/ops.def"
#undef MCI_OP
};

bool mci_takes_complex(mci_op op) {
  static const bool takes[MCI_OP_COUNT] = {
      [MCI_OP_ADD] = true,      [MCI_OP_SUB] = true,   [MCI_OP_MUL] = true,   [MCI_OP_DIV] = true,
      [MCI_OP_NEG] = true,      [MCI_OP_FMA] = true,   [MCI_OP_ABS] = true,   [MCI_OP_SIGN] = true,
      [MCI_OP_EQ] = true,       [MCI_OP_NE] = true,    [MCI_OP_ISNAN] = true, [MCI_OP_ISINF] = true,
      [MCI_OP_ISFINITE] = true, [MCI_OP_REAL] = true,  [MCI_OP_IMAG] = true,  [MCI_OP_CONJ] = true,
      [MCI_OP_RINT] = true,     [MCI_OP_ROUND] = true, [MCI_OP_SQRT] = true,  [MCI_OP_POW] = true,
      [MCI_OP_EXP] = true,      [MCI_OP_EXP2] = true,  [MCI_OP_EXPM1] = true, [MCI_OP_LOG] = true,
      [MCI_OP_LOG2] = true,     [MCI_OP_LOG10] = true, [MCI_OP_LOG1P] = true, [MCI_OP_SIN] = true,
      [MCI_OP_COS] = true,      [MCI_OP_TAN] = true,   [MCI_OP_ASIN] = true,  [MCI_OP_ACOS] = true,
      [MCI_OP_ATAN] = true,     [MCI_OP_SINH] = true,  [MCI_OP_COSH] = true,  [MCI_OP_TANH] = true,
      [MCI_OP_ASINH] = true,    [MCI_OP_ACOSH] = true, [MCI_OP_ATANH] = true};
  return takes[op];
}

/* A complex math function takes about four real ones. */
int mci_op_cost(mci_op op, mc_dtype dtype) {
  const bool function = mci_ops[op].rule == MCI_RULE_FLOATING || op == MCI_OP_POW;
  return mci_ops[op].cost * (function && mci_is_complex(dtype) ? 4 : 1);
}

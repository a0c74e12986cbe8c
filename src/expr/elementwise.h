/* Elementwise operators, for composing other builders. They broadcast and promote. */
#ifndef MATC_EXPR_ELEMENTWISE_H
#define MATC_EXPR_ELEMENTWISE_H

#include "expr/node.h"

mci_node *mci_unary(mci_op op, mci_node *a);
mci_node *mci_binary(mci_op op, mci_node *a, mci_node *b);
mci_node *mci_where(mci_node *condition, mci_node *a, mci_node *b);
mci_node *mci_equal(mci_node *a, mci_node *b, bool equal_nan);
mci_node *mci_complex(mci_node *real, mci_node *imag);

/* The dtype that operands promote to. */
mc_dtype mci_common_dtype(mci_node *const *operands, int count);

/* An operator's node, for operands that have been converted already. */
mci_node *mci_map(mci_op op, mc_dtype dtype, mci_node *const *operands);
/* Its value, for real scalars of one dtype. Operands beyond its arity may be NULL. */
mci_scalar mci_fold(mci_op op, mc_dtype result_dtype, const mci_scalar *const operands[3]);

/* The result is strong. Complex to real is an error. */
mci_node *mci_cast(mci_node *a, mc_dtype dtype);
/* mci_cast for an operand of arithmetic, where a C integer may have to fit. */
mci_node *mci_coerce(mci_node *a, mc_dtype dtype, bool must_fit);
mc_status mci_check_cast(mc_dtype from, mc_dtype to);
/* The same bits as another real dtype of the same size, other than bool. */
mci_node *mci_bitcast(mci_node *a, mc_dtype dtype);

static inline mci_node *mci_weak_integer(int64_t value) {
  return mci_weak(mci_integer_scalar(value));
}
static inline mci_node *mci_weak_real(double value) { return mci_weak(mci_real_scalar(value)); }

#endif

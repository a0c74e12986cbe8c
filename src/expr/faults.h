/* Faults that depend on the data, such as a bad index or a singular matrix. A faulty element is
 * reported if it is used: if it reaches a destination other than through a branch, a slice or a
 * gather that leaves it out. */
#ifndef MATC_EXPR_FAULTS_H
#define MATC_EXPR_FAULTS_H

#include "expr/node.h"

/* The message is `before`, the detail, `after`, and then a number if there is one. It is known by
 * its address, so it must be static. */
typedef struct {
  mc_status status;
  const char *before, *after;
} mci_fault_kind;

enum { MCI_NO_NUMBER = -1 };

/* The value as it is, but faulty where the condition holds. The detail is an integer, which must
 * not be 0 there. All three broadcast. */
mci_node *mci_flag_fault(mci_node *value, mci_node *condition, mci_node *detail,
                         const mci_fault_kind *kind, int64_t number);

/* The same, and the faulty elements become NaN, or 0 for integers. */
mci_node *mci_poison(mci_node *value, mci_node *condition, mci_node *detail,
                     const mci_fault_kind *kind, int64_t number);

/* What a faulty element is; each part of it, if it is complex. */
mci_scalar mci_faulty_value(mc_dtype dtype);

static inline const mci_fault_kind *mci_kind_of_fault(const mci_node *fault) {
  return (const mci_fault_kind *)(intptr_t)fault->parameters[0];
}
static inline int64_t mci_number_of_fault(const mci_node *fault) { return fault->parameters[1]; }

#endif

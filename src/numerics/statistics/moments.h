/* For composing other builders. Operands are in working precision, and reduced axes keep size 1. */
#ifndef MATC_NUMERICS_STATISTICS_MOMENTS_H
#define MATC_NUMERICS_STATISTICS_MOMENTS_H

#include "numerics/reductions.h"

mci_node *mci_variance(mci_node *x, uint32_t axes, int64_t ddof);

/* norms.c */
mci_node *mci_sum_of_squares(mci_node *x, uint32_t axes);
mci_node *mci_vector_norm(mci_node *x, uint32_t axes, double order);

#endif

/* Adding up by bin, which histograms and mc_bincount share.
 *
 * The procedure's inputs are i32 bins, of which the negative ones are left out, and perhaps weights
 * of the output's dtype, which is i64 or f64. Each row of those gives a row of the output. */
#ifndef MATC_NUMERICS_STATISTICS_TALLY_H
#define MATC_NUMERICS_STATISTICS_TALLY_H

#include "expr/node.h"

/* Along the last axis. `weights` has the shape of `bins`, or is NULL to count. The result is i64,
 * f64 or c128, as the weights' kind is. */
mci_node *mci_tally(mci_node *bins, mci_node *weights, int64_t count);

#endif

/* Designing FIR filters, for composing other builders. */
#ifndef MATC_NUMERICS_FILTERS_DESIGN_H
#define MATC_NUMERICS_FILTERS_DESIGN_H

#include "expr/node.h"

/* Taps in f64 under a Kaiser window, whose sum is 1. The cutoff is 1 at Nyquist's frequency. */
mci_node *mci_lowpass(int64_t count, double cutoff, double beta);

#endif

/* Matrix products and tensor contractions. */
#ifndef MATC_CONTRACTIONS_H
#define MATC_CONTRACTIONS_H

#include "options.h"

/* NumPy's matmul: the last two axes are matrices, the others broadcast, and vectors work. */
#define mc_matmul(a, b) MCI_APPLY("matmul", a, b)

#endif

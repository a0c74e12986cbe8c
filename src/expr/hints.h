/* Cache hints. A tensor node keeps its own in `op`, which is part of a schedule's key. */
#ifndef MATC_EXPR_HINTS_H
#define MATC_EXPR_HINTS_H

#include "expr/node.h"
#include "expr/options.h"

/* 0 is no hint. MCI_HINTED alone is cached at both levels. */
enum { MCI_HINTED = 1, MCI_L1_STREAMS = 2, MCI_L2_STREAMS = 4 };

#define MCI_HINT_OPTIONS (MCI_TAKES(CACHE) | MCI_TAKES(L1) | MCI_TAKES(L2))

/* The tensor whose elements a view, a block or the tensor itself shows. An error for the rest. */
mci_node *mci_viewed_tensor(mci_node *view);

/* The view with the hints among the options, or as it is if there are none. */
mci_node *mci_hinted(mci_node *view, const mci_options *options);

#endif

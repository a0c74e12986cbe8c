/* Steps for the functions whose result's size depends on the data. Each runs on the executor, gives
 * a tensor that the arena holds, and gives NULL for NULL. */
#ifndef MATC_DATA_SELECTION_H
#define MATC_DATA_SELECTION_H

#include "expr/node.h"

/* A new tensor with the node's values. */
mci_node *mci_compute_on(mc_exec exec, mci_node *value);

/* The true elements of a vector of bools. Finding them reads back only their count. */
typedef struct {
  mci_node *totals; /* how many there are up to and including each element; NULL on an error */
  int64_t count;
} mci_selection;
mci_selection mci_find_selection(mc_exec exec, mci_node *mask);

/* The selected elements of a vector as long as the mask, and their i64 positions. */
mci_node *mci_selected_values(mc_exec exec, mci_selection selection, mci_node *values);
mci_node *mci_selected_positions(mc_exec exec, mci_selection selection);

/* Element i is the vector's element i + offset, or the nearer end. */
mci_node *mci_neighbours(mci_node *vector, int64_t offset);

#endif

/* Statements, for the calls that run one of their own. */
#ifndef MATC_EXPR_STATEMENTS_H
#define MATC_EXPR_STATEMENTS_H

#include "expr/node.h"

mci_node *mci_assign(mci_node *destination, mci_node *value);
mci_node *mci_if(mci_node *condition, mci_node *statement);

/* Checks an assignment as mci_assign does, and gives only its converted value. */
mci_node *mci_value_to_assign(mci_node *destination, mci_node *value);

/* The tensor node under a destination's views, if it may be written; otherwise an error. */
mci_node *mci_writable_tensor(mci_node *destination);

#endif

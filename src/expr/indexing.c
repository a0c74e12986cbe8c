#include "expr/call.h"

const mci_builder mci_indexing_builders[] = {{0}};

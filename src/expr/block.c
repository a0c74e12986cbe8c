#include "expr/call.h"

const mci_builder mci_block_builders[] = {{0}};

#include "expr/call.h"

const mci_builder mci_einsum_builders[] = {{0}};

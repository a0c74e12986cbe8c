#include "expr/call.h"

const mci_builder mci_hint_builders[] = {{0}};

#include "exec/procedure.h"

const mci_procedure mci_cuda_decomposition = {0};

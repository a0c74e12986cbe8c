#include "exec/procedure.h"

const mci_procedure mci_cuda_recurrence = {0};

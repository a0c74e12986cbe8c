#include "exec/procedure.h"

const mci_procedure mci_host_sampling = {0};

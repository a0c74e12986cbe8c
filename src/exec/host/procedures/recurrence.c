#include "exec/procedure.h"

const mci_procedure mci_host_recurrence = {0};

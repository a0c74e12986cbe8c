#include "exec/cuda/procedures/sampling.h"

const mci_procedure mci_host_sampling = {.load = mci_curand_load, .run = mci_curand_run};

/* Takes the place of sampling.c in a build without cuRAND's header. */
#include "exec/cuda/procedures/sampling.h"

static mc_status refuse(void) {
  return mci_fail(MC_ERROR_UNAVAILABLE,
                  "Sobol and Poisson numbers need cuRAND, and matc was built without the CUDA "
                  "toolkit or its curand.h");
}

mc_status mci_curand_load(const mci_executor *executor, const mci_procedure_call *call,
                          mci_resource **loaded, size_t *scratch_bytes) {
  (void)executor, (void)call, (void)loaded;
  *scratch_bytes = 0;
  return refuse();
}

mc_status mci_curand_run(const mci_executor *executor, const mci_procedure_call *call,
                         mci_resource *loaded, const mci_procedure_memory *memory) {
  (void)executor, (void)call, (void)loaded, (void)memory;
  return refuse();
}

const mci_procedure mci_cuda_sampling = {.load = mci_curand_load, .run = mci_curand_run};

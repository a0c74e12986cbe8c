/* cuRAND, for both executors: on the host it is the library's host generator. Without the toolkit,
 * sampling_absent.c says what is missing. */
#ifndef MATC_EXEC_CUDA_PROCEDURES_SAMPLING_H
#define MATC_EXEC_CUDA_PROCEDURES_SAMPLING_H

#include "exec/procedure.h"

mc_status mci_curand_load(const mci_executor *executor, const mci_procedure_call *call,
                          mci_resource **loaded, size_t *scratch_bytes);
mc_status mci_curand_run(const mci_executor *executor, const mci_procedure_call *call,
                         mci_resource *loaded, const mci_procedure_memory *memory);

#endif

/* The tasks that are not generated kernels. */
#ifndef MATC_EXEC_LIBRARY_CALL_H
#define MATC_EXEC_LIBRARY_CALL_H

#include "exec/backend.h"
#include "exec/bindings.h"

/* Does all that can fail for want of a library or of memory. *loaded may stay NULL. */
mc_status mci_load_library_call(const mci_executor *executor, const mci_task *task,
                                mci_resource **loaded, size_t *scratch_bytes);

mc_status mci_call_library(const mci_executor *executor, const mci_task *task, mci_resource *loaded,
                           const mci_bindings *bindings, void *scratch);

#endif

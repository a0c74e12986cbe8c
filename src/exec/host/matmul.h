/* Matrix products on the host: a batch is cut into tiles, which threads hand to OpenBLAS. */
#ifndef MATC_EXEC_HOST_MATMUL_H
#define MATC_EXEC_HOST_MATMUL_H

#include "exec/backend.h"

mc_status mci_host_load_matmul(mci_device *device);
mc_status mci_host_matmul(const mci_executor *executor, const mci_matmul *matmul,
                          const mci_matmul_arguments *arguments);

#endif

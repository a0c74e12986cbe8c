/* Asking the C compiler what it is, and which features a kernel would see. */
#ifndef MATC_EXEC_HOST_PROBE_H
#define MATC_EXEC_HOST_PROBE_H

#include "exec/host/compiler.h"

typedef struct {
  uint64_t features;
  char version[120];
} mci_probe;

/* The answer is kept in the disk cache. MC_ERROR_COMPILE says why kernels would be interpreted. */
mc_status mci_probe_compiler(const mci_host_compiler *compiler, mci_probe *probe);

#endif

/* Reporting a compile error against the snippet that caused it. */
#ifndef MATC_EXEC_BLAME_H
#define MATC_EXEC_BLAME_H

#include "exec/run.h"

/* For a kernel that failed with MC_ERROR_COMPILE. If it has snippets, the pending error becomes
 * that of the first which does not compile alone. Gives the pending status. */
mc_status mci_blame_snippet(const mci_executor *executor, const mci_kernel *kernel);

#endif

/* Runs a kernel's IR on the host, for when there is no compiler. */
#ifndef MATC_EXEC_INTERPRETER_H
#define MATC_EXEC_INTERPRETER_H

#include "exec/bindings.h"

size_t mci_interpreter_bytes(const mci_kernel *kernel);
void mci_interpret(const mci_kernel *kernel, const mci_bindings *bindings, void *scratch);

#endif

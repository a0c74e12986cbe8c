/* What host kernels need to know of the processor. */
#ifndef MATC_EXEC_HOST_PROCESSOR_H
#define MATC_EXEC_HOST_PROCESSOR_H

#include <stddef.h>

/* The width of its vectors for every element type, as far as MATC_DISABLE allows: 16, 32 or 64. */
int mci_usable_vector_bytes(void);

void mci_processor_name(char *name, size_t capacity);

/* Text that differs between any two processors for which a compiler may make different code. */
const char *mci_processor_identity(void);

#endif

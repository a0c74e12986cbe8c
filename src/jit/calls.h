/* The program's own operators among the vertices; see expr/custom.h. */
#ifndef MATC_JIT_CALLS_H
#define MATC_JIT_CALLS_H

#include "jit/compiler.h"

static inline bool mci_is_arguments(const mci_vertex *vertex) {
  return vertex->kind == MCI_MAP && vertex->op == MCI_OP_ARGUMENTS;
}

/* Of an MCI_MAP, which may be a call. */
int mci_map_cost(const mci_compiler *compiler, const mci_vertex *map);

/* The value of a call whose arguments have been lowered. */
mci_pair mci_lower_call(const mci_compiler *compiler, mci_emitter *emitter,
                        const mci_request *call);

#endif

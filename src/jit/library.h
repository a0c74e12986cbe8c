/* What other passes need to know of a library call's inputs. */
#ifndef MATC_JIT_LIBRARY_H
#define MATC_JIT_LIBRARY_H

#include "jit/compiler.h"

/* How many of `inputs` and of `operands` it reads. A matrix product's addend counts. */
static inline int mci_input_count(const mci_vertex *call) { return call->operand_count; }

/* Whether row i of the call's leading axis reads only row i of an input. If not, every row reads
 * all of it, and a block's step in it is 0. */
bool mci_input_follows_rows(const mci_compiler *compiler, const mci_vertex *call, int input);

#endif

/* Where one run has a schedule's buffers and words. */
#ifndef MATC_EXEC_BINDINGS_H
#define MATC_EXEC_BINDINGS_H

#include "jit/schedule.h"

typedef struct {
  const mci_program *program;
  const mci_schedule *schedule;
  char *workspace;
  int64_t *faults;
  char *block_space; /* the calling thread's, in a chain */
  int64_t block;
} mci_bindings;

/* The address `offset` bytes into a buffer. A buffer that holds one block has only the current one.
 */
static inline char *mci_address_in(const mci_bindings *bindings, int id, int64_t offset) {
  const mci_buffer *buffer = &bindings->schedule->buffers.items[id];
  if (id < bindings->schedule->leaf_count)
    return bindings->program->leaves.items[id].address + offset;
  if (buffer->of_faults) return (char *)bindings->faults + offset;
  if (!buffer->per_block) return bindings->workspace + buffer->offset + offset;
  return bindings->block_space + buffer->offset +
         (offset - bindings->block * (int64_t)buffer->bytes);
}

#endif

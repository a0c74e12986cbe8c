/* Cache hints go from tensors to buffers, where the renderers find them. Leaves that are the same
 * memory share a buffer, so a level streams only if all of those that have hints agree. */
#include "jit/compiler.h"

static void merge(uint8_t *hint, uint8_t other) {
  if (other) *hint = *hint ? *hint & other : other;
}

void mci_apply_hints(mci_compiler *compiler) {
  const mci_program *program = compiler->program;
  bool *assigned = MCI_ALLOCATE(compiler->pool, bool, program->leaves.count);
  for (size_t i = 0; i < program->assignments.count; i++)
    assigned[program->assignments.items[i].leaf] = true;
  for (int leaf = 0; leaf < (int)program->leaves.count; leaf++) {
    mci_buffer *buffer = &compiler->schedule->buffers.items[mci_buffer_of(compiler, leaf)];
    merge(assigned[leaf] ? &buffer->store_hint : &buffer->load_hint,
          program->leaves.items[leaf].node->op);
  }
}

/* Overlap. A group's stored vertices are all computed before its first write, so they are safe. Any
 * other read must come in a stage before the first that writes that memory, or in that very stage
 * at the index written. Where it would not, something is stored, and as little as is easy to see.
 */
#include "jit/compiler.h"

static int earliest(int a, int b) { return a < b ? a : b; }

static bool is_exposed(const mci_vertex *vertex) {
  return !vertex->stored && earliest(vertex->aligned_writer, vertex->scattered_writer) != MCI_NEVER;
}

static void find_writers(const mci_compiler *compiler, mci_vertex *tensor) {
  const mci_leaf_state *leaf = &compiler->leaves[tensor->slot];
  *(leaf->scattered ? &tensor->scattered_writer : &tensor->aligned_writer) = leaf->first_writer;
  for (int i = 0; i < leaf->overlaps.count; i++) {
    tensor->scattered_writer =
        earliest(tensor->scattered_writer, compiler->leaves[leaf->overlaps.items[i]].first_writer);
  }
}

void mci_find_hazards(mci_compiler *compiler, mci_vertex *vertex) {
  vertex->aligned_writer = vertex->scattered_writer = MCI_NEVER;
  if (vertex->kind == MCI_TENSOR) find_writers(compiler, vertex);
  for (int i = 0; i < vertex->operand_count && !vertex->stored; i++) {
    mci_vertex *operand = mci_vertex_at(compiler, vertex->operands[i]);
    /* What an earlier group read is stored in any case. */
    if (!is_exposed(operand) || operand->group != vertex->group) continue;
    const mci_node *from = operand->node, *to = vertex->node;
    if (vertex->kind == MCI_REDUCE) {
      vertex->stored = true;
    } else if (from->count < to->count) {
      operand->stored = true;
    } else {
      const bool aligned = mci_broadcasts_operand(vertex->kind, i) &&
                           mci_same_shape(from->rank, from->shape, to->rank, to->shape);
      int *writer = aligned ? &vertex->aligned_writer : &vertex->scattered_writer;
      *writer = earliest(*writer, operand->aligned_writer);
      vertex->scattered_writer = earliest(vertex->scattered_writer, operand->scattered_writer);
    }
  }
}

void mci_protect(mci_compiler *compiler, int vertex, int stage) {
  mci_vertex *value = mci_vertex_at(compiler, vertex);
  if (value->scattered_writer <= stage || value->aligned_writer < stage) value->stored = true;
}

void mci_protect_scattered(mci_compiler *compiler, int vertex, int stage) {
  mci_vertex *value = mci_vertex_at(compiler, vertex);
  if (earliest(value->scattered_writer, value->aligned_writer) <= stage) value->stored = true;
}

#include "jit/calls.h"

static const mci_callee *callee_of(const mci_compiler *compiler, const mci_vertex *call) {
  return mci_callee_of(mci_vertex_at(compiler, call->operands[0])->node);
}

int mci_map_cost(const mci_compiler *compiler, const mci_vertex *map) {
  return map->op == MCI_OP_CALL ? callee_of(compiler, map)->snippet->cost
                                : mci_op_cost(map->op, map->dtype);
}

static mci_instruction op_of(mci_op op, mc_dtype dtype, int first, int second) {
  mci_instruction instruction = mci_blank(MCI_IR_OP, dtype, 0);
  instruction.op = (uint8_t)op;
  instruction.operands[0] = first;
  instruction.operands[1] = second;
  return instruction;
}

static int put_in_front(mci_emitter *emitter, int value, int list) {
  if (value == MCI_NOTHING || list == MCI_NOTHING) return value == MCI_NOTHING ? list : value;
  return mci_emit(emitter, op_of(MCI_OP_ARGUMENTS, mci_type_of(emitter, value), value, list));
}

/* In the IR's list a complex member is two. */
static int lower_list(const mci_compiler *compiler, mci_emitter *emitter, int id) {
  const mci_request *list = &compiler->requests.items[id];
  const int rest = mci_is_arguments(mci_vertex_at(compiler, list->vertex))
                       ? lower_list(compiler, emitter, list->operands[1])
                       : MCI_NOTHING;
  return put_in_front(emitter, list->value.real, put_in_front(emitter, list->value.imag, rest));
}

mci_pair mci_lower_call(const mci_compiler *compiler, mci_emitter *emitter,
                        const mci_request *call) {
  const mci_vertex *vertex = mci_vertex_at(compiler, call->vertex);
  const int list = lower_list(compiler, emitter, call->operands[1]);
  /* Passes may look at as many operands as the table says. */
  mci_instruction instruction = op_of(MCI_OP_CALL, mci_real_dtype(vertex->dtype), list, list);
  instruction.constant = (int64_t)(intptr_t)callee_of(compiler, vertex);
  if (!mci_is_complex(vertex->dtype)) return mci_single(mci_emit(emitter, instruction));
  instruction.part = MCI_REAL_PART;
  const int real = mci_emit(emitter, instruction);
  instruction.part = MCI_IMAG_PART;
  return (mci_pair){real, mci_emit(emitter, instruction)};
}

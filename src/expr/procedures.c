#include "expr/procedures.h"

#include <string.h>

enum { TYPES_AT = MCI_SETTINGS_AT + MCI_MAX_SETTINGS };

mci_node *mci_call_procedure(mci_procedure_id id, const mci_procedure_request *request) {
  for (int i = 0; i < request->operand_count; i++) {
    if (!request->operands[i]) return NULL;
  }
  int64_t parameters[TYPES_AT + MCI_MAX_OUTPUTS * (2 + MC_MAX_RANK)] = {
      [MCI_NAME_AT] = (intptr_t)request->name,
      [MCI_INPUTS_AT] = request->input_count,
      [MCI_OUTPUTS_AT] = request->output_count};
  memcpy(parameters + MCI_SETTINGS_AT, request->settings, sizeof request->settings);
  size_t count = TYPES_AT;
  for (int i = 0; i < request->output_count; i++) {
    const mc_shape *shape = &request->outputs[i].shape;
    int64_t elements;
    if (mci_check_shape(shape->rank, shape->dim, &elements) != MC_OK) return NULL;
    parameters[count++] = request->outputs[i].dtype;
    parameters[count++] = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++) parameters[count++] = shape->dim[axis];
  }
  const mci_array_type *first = request->outputs;
  mci_node *call = mci_new_node(MCI_PROCEDURE, first->dtype, first->shape.rank, first->shape.dim,
                                request->operands, (size_t)request->operand_count, count);
  if (!call) return NULL;
  call->op = (uint8_t)id;
  memcpy(call->parameters, parameters, count * sizeof *parameters);
  return call;
}

mci_array_type mci_type_of_output(const mci_node *call, int number) {
  const int64_t *words = call->parameters + TYPES_AT;
  while (number--) words += 2 + words[1];
  mci_array_type type = {(mc_dtype)words[0], {.rank = (int)words[1]}};
  memcpy(type.shape.dim, words + 2, (size_t)type.shape.rank * sizeof *words);
  return type;
}

mci_node *mci_output_of(mci_node *call, int number) {
  if (!call || number == 0) return call;
  const mci_array_type type = mci_type_of_output(call, number);
  mci_node *output =
      mci_new_node(MCI_OUTPUT, type.dtype, type.shape.rank, type.shape.dim, &call, 1, 1);
  if (output) output->parameters[0] = number;
  return output;
}

#include "expr/statements.h"

#include "expr/call.h"
#include "expr/elementwise.h"
#include "expr/indexing.h"
#include "expr/views.h"

/* A statement that is shared counts each time, so a few nodes can stand for very many. */
enum { MAX_ASSIGNMENTS = 1 << 20 };

mci_node *mci_writable_tensor(mci_node *destination) {
  if (!destination) return NULL;
  while (mci_is_view(destination->kind) ||
         (destination->kind == MCI_GATHER && mci_is_writable(destination))) {
    destination = destination->operands[0];
  }
  if (destination->kind != MCI_TENSOR) {
    return mci_fail_null(MC_ERROR_DESTINATION,
                         "the destination is an expression, not a tensor or a view of one");
  }
  if (destination->tensor.storage->read_only) {
    return mci_fail_null(MC_ERROR_DESTINATION,
                         "the destination is read-only, because it wraps a pointer to const");
  }
  return destination;
}

static mc_status check_destination(mci_node *destination) {
  if (!mci_writable_tensor(destination)) return MC_ERROR_DESTINATION;
  for (const mci_node *node = destination; destination->count > 1; node = node->operands[0]) {
    if (node->kind != MCI_GATHER && mci_view_repeats(node)) {
      return mci_fail(MC_ERROR_DESTINATION,
                      "the destination %s maps several elements to one address, as a clone does",
                      MCI_SHOW(destination));
    }
    if (node->kind == MCI_TENSOR) break;
  }
  return MC_OK;
}

mci_node *mci_value_to_assign(mci_node *destination, mci_node *value) {
  if (!destination || !value || check_destination(destination) != MC_OK) return NULL;
  /* As in NumPy, the value may have more axes if those lead and have size 1. */
  int extra = 0;
  while (value->rank - extra > destination->rank && value->shape[extra] == 1) extra++;
  if (!mci_broadcasts_to(value->rank - extra, value->shape + extra, destination->rank,
                         destination->shape)) {
    return mci_fail_null(MC_ERROR_SHAPE, "cannot broadcast %s to the destination's shape %s",
                         MCI_SHOW(value), MCI_SHOW(destination));
  }
  if (extra) value = mci_remove_axes(value, (1U << extra) - 1);
  return mci_cast(value, destination->dtype);
}

mci_node *mci_assign(mci_node *destination, mci_node *value) {
  value = mci_value_to_assign(destination, value);
  if (!value) return NULL;
  mci_node *node = mci_new_node(MCI_ASSIGN, destination->dtype, destination->rank,
                                destination->shape, (mci_node *[]){destination, value}, 2, 0);
  if (node) node->statement.steps = node->statement.assignments = 1;
  return node;
}

/* Narrows a shape to the largest that also broadcasts to a statement's. */
static void narrow(mc_shape *shape, const mci_node *statement) {
  const int rank = shape->rank < statement->rank ? shape->rank : statement->rank;
  for (int axis = 0; axis < rank; axis++) {
    const int64_t size = shape->dim[shape->rank - rank + axis];
    shape->dim[axis] = size == statement->shape[statement->rank - rank + axis] ? size : 1;
  }
  shape->rank = rank;
}

static mci_node *compound(mci_kind kind, mci_node *const *operands, size_t count) {
  mc_shape shape = {0};
  int64_t steps = 0, assignments = 0;
  for (size_t i = kind == MCI_IF; i < count; i++) {
    const mci_node *part = operands[i];
    if (part->statement.assignments == 0) continue;
    if (assignments == 0) shape = mci_shape_of(part);
    narrow(&shape, part);
    assignments += part->statement.assignments;
    steps = kind == MCI_SEQUENCE ? steps + part->statement.steps
                                 : mci_max(steps, part->statement.steps);
  }
  if (assignments > MAX_ASSIGNMENTS) {
    return mci_fail_null(MC_ERROR_LIMIT, "a statement may hold at most %d assignments",
                         MAX_ASSIGNMENTS);
  }
  if (kind == MCI_IF && assignments &&
      !mci_broadcasts_to(operands[0]->rank, operands[0]->shape, shape.rank, shape.dim)) {
    return mci_fail_null(MC_ERROR_SHAPE,
                         "cannot broadcast the condition %s to %s, which the destinations share",
                         MCI_SHOW(operands[0]), mci_show(shape.rank, shape.dim).text);
  }
  mci_node *node = mci_new_node(kind, MC_BOOL, shape.rank, shape.dim, operands, count, 0);
  if (!node) return NULL;
  node->statement.steps = steps;
  node->statement.assignments = assignments;
  return node;
}

mci_node *mci_if(mci_node *condition, mci_node *statement) {
  mci_node *operands[] = {mci_cast(condition, MC_BOOL), statement};
  return operands[0] && statement ? compound(MCI_IF, operands, 2) : NULL;
}

static mci_node *build_assign(const mci_arguments *call) {
  return mci_assign(call->operands[0], call->operands[1]);
}

static mci_node *build_update(const mci_arguments *call) {
  mci_node *destination = call->operands[0];
  return mci_assign(destination,
                    mci_binary((mci_op)call->builder->variant, destination, call->operands[1]));
}

static mci_node *build_if(const mci_arguments *call) {
  mci_node *operands[3] = {mci_cast(call->operands[0], MC_BOOL), call->operands[1],
                           call->operands[call->operand_count - 1]};
  return operands[0] ? compound(MCI_IF, operands, call->operand_count == 3 ? 3 : 2) : NULL;
}

static mci_node *build_group(const mci_arguments *call) {
  if (call->operand_count == 1) return call->operands[0];
  return compound((mci_kind)call->builder->variant, call->operands, call->operand_count);
}

#define OF_STATEMENTS(count, values) \
  .operand_count = (count), .takes_statements = true, .values_before_statements = (values)

const mci_builder mci_statement_builders[] = {
    {.name = "mc_assign", build_assign, .operand_count = 2},
    {.name = "mc_add_assign", build_update, MCI_OP_ADD, .operand_count = 2},
    {.name = "mc_sub_assign", build_update, MCI_OP_SUB, .operand_count = 2},
    {.name = "mc_mul_assign", build_update, MCI_OP_MUL, .operand_count = 2},
    {.name = "mc_div_assign", build_update, MCI_OP_DIV, .operand_count = 2},
    {.name = "mc_if", build_if, OF_STATEMENTS(2, 1)},
    {.name = "mc_ifelse", build_if, OF_STATEMENTS(3, 1)},
    {.name = "mc_sequence", build_group, MCI_SEQUENCE, OF_STATEMENTS(MCI_ANY_COUNT, 0)},
    {.name = "mc_together", build_group, MCI_TOGETHER, OF_STATEMENTS(MCI_ANY_COUNT, 0)},
    {0}};

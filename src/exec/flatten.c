/* Lists a program's items, which only the compiler needs. Fused nodes are expanded here, so the
 * items are those that the calls would have given. It meets leaves and words in the order in which
 * walk.c stored them, and numbers them by counting. */
#include "exec/run.h"
#include "expr/fused.h"
#include "generators/random.h"

typedef struct {
  mci_runner *runner;
  int next_leaf, next_word;
} flattener;

/* Replaces a fused node by its graph, which is the same one each time. */
static mc_status expand(flattener *state, const mci_node **node) {
  mci_runner *runner = state->runner;
  mci_visit *visit = mci_find_visit(&runner->visits, *node, MCI_ANY_EPOCH);
  if (!mci_was_visited(&runner->visits, visit)) {
    const mci_node *graph = mci_expand(*node, state->next_word);
    if (!graph) return mci_pending_status();
    state->next_word += (int)(*node)->parameter_count;
    mci_note_visit(&runner->visits, visit, *node, MCI_ANY_EPOCH, (int)runner->waiting.count);
    MCI_PUT(runner->waiting, graph);
  }
  *node = runner->waiting.items[visit->number];
  return MC_OK;
}

static int take_slot(flattener *state, const mci_node *node) {
  if (node->kind == MCI_TENSOR) return state->next_leaf++;
  if (node->kind != MCI_SCALAR && node->kind != MCI_RANDOM) return 0;
  if (node->flags & MCI_STAND_IN) return node->first_word;
  const int slot = state->next_word;
  state->next_word += node->kind == MCI_RANDOM ? MCI_RANDOM_WORDS : mci_word_count(node->dtype);
  return slot;
}

static mc_status add_item(flattener *state, const mci_frame *frame, int epoch, int *item) {
  mci_runner *runner = state->runner;
  const mci_node *node = frame->node;
  const int *operands = frame->operands, slot = take_slot(state, node);
  *item = (int)runner->program.items.count;
  MCI_PUT(runner->program.items,
          (mci_item){node, epoch, {operands[0], operands[1], operands[2]}, slot});
  mci_note_visit(&runner->visits, mci_find_visit(&runner->visits, node, epoch), node, epoch, *item);
  return MC_OK;
}

static mc_status flatten_root(flattener *state, const mci_root *root, int *item) {
  mci_visits *visits = &state->runner->visits;
  __typeof__(state->runner->frames) *stack = &state->runner->frames;
  stack->count = 0;
  state->next_leaf = root->first_leaf;
  for (const mci_node *node = root->node;;) {
    MCI_TRY(mci_reserve_visits(visits));
    if (node && node->kind == MCI_FUSED) MCI_TRY(expand(state, &node));
    const mci_visit *visit =
        node ? mci_find_visit(visits, node, mci_epoch_of(node, root->epoch)) : NULL;
    if (visit && mci_was_visited(visits, visit)) {
      *item = visit->number;
    } else {
      if (node) MCI_PUT(*stack, (mci_frame){.node = node});
      const mci_frame *top = &stack->items[stack->count - 1];
      if (top->next < top->node->operand_count) {
        node = top->node->operands[top->next];
        continue;
      }
      MCI_TRY(add_item(state, top, mci_epoch_of(top->node, root->epoch), item));
      stack->count--;
    }
    if (stack->count == 0) return MC_OK;
    mci_frame *parent = &stack->items[stack->count - 1];
    parent->operands[parent->next++] = *item;
    node = NULL;
  }
}

mc_status mci_flatten(mci_runner *runner) {
  mci_program *program = &runner->program;
  flattener state = {.runner = runner};
  mci_forget_visits(&runner->visits);
  runner->waiting.count = 0;
  /* Each root is the next guard's condition, or the next assignment's value and then its target. */
  for (size_t root = 0, assignment = 0, guard = 0; root < runner->roots.count; root++) {
    const mci_root *roots = runner->roots.items;
    if (guard < program->guards.count && program->guards.items[guard].condition == (int)root) {
      MCI_TRY(flatten_root(&state, &roots[root], &program->guards.items[guard++].condition));
      continue;
    }
    mci_assignment *next = &program->assignments.items[assignment++];
    MCI_TRY(flatten_root(&state, &roots[root], &next->value));
    if (next->target >= 0) MCI_TRY(flatten_root(&state, &roots[++root], &next->target));
  }
  return MC_OK;
}

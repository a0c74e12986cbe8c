#include "jit/ir.h"

#include <string.h>

#include "core/shape.h"

int64_t mci_iterations(const mci_kernel *kernel, int first, int end) {
  int64_t count = 1;
  for (int loop = first; loop < end; loop++) count *= kernel->extent[loop];
  return count;
}

int64_t mci_uses_of_element(const mci_kernel *kernel, const mci_instruction *instruction) {
  int64_t uses = 1;
  for (int loop = 0; loop < kernel->loop_count; loop++)
    uses *= instruction->varies >> loop & 1 ? 1 : kernel->extent[loop];
  return uses;
}

static void reorder(int64_t *values, int count, const int *source) {
  int64_t moved[MCI_MAX_LOOPS] = {0};
  for (int loop = 0; loop < count; loop++) moved[loop] = values[source[loop]];
  memcpy(values, moved, sizeof moved);
}

void mci_reorder_loops(mci_kernel *kernel, int count, const int *source) {
  kernel->loop_count = count;
  reorder(kernel->extent, count, source);
  for (int i = 0; i < kernel->forms.count; i++)
    reorder(kernel->forms.items[i].stride, count, source);
}

uint64_t mci_form_loops(const mci_form *form) {
  uint64_t loops = 0;
  for (int loop = 0; loop < MCI_MAX_LOOPS; loop++)
    loops |= (uint64_t)(form->stride[loop] != 0) << loop;
  return loops;
}

uint64_t mci_store_loops(const mci_kernel *kernel, const mci_store *store) {
  const mci_instruction *instructions = kernel->instructions.items;
  uint64_t loops = mci_form_loops(&kernel->forms.items[store->form]);
  if (store->extra != MCI_NOTHING) loops |= instructions[store->extra].varies;
  /* Along a gathered axis of size 1, only the guard does. */
  if (store->guard != MCI_NOTHING) loops |= instructions[store->guard].varies;
  return loops;
}

bool mci_stores_in_sweep(const mci_kernel *kernel) {
  return mci_store_loops(kernel, &kernel->stores.items[0]) >> kernel->outer_count != 0;
}

static void mark(bool *needed, int instruction) {
  if (instruction != MCI_NOTHING) needed[instruction] = true;
}

static void mark_operands(const mci_kernel *kernel, bool *needed) {
  for (int id = kernel->instructions.count - 1; id >= 0; id--) {
    const mci_instruction *instruction = &kernel->instructions.items[id];
    if (!needed[id] || instruction->kind == MCI_IR_REDUCE) continue;
    for (int i = 0; i < 3; i++) mark(needed, instruction->operands[i]);
  }
}

int mci_next_reduction(const mci_kernel *kernel, int sweep, int after) {
  for (int id = after + 1; id < kernel->instructions.count; id++) {
    const mci_instruction *instruction = &kernel->instructions.items[id];
    if (instruction->kind == MCI_IR_REDUCE && instruction->sweep == sweep + 1) return id;
  }
  return MCI_NOTHING;
}

void mci_mark_sweep(const mci_kernel *kernel, int sweep, bool *needed) {
  memset(needed, 0, (size_t)kernel->instructions.count);
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    const mci_instruction *instruction = &kernel->instructions.items[id];
    for (int i = 0; i < 2; i++) {
      mark(needed, instruction->operands[i]);
      mark(needed, kernel->reducers.items[instruction->constant].identity[i]);
    }
  }
  for (int i = 0; sweep == kernel->sweeps && i < kernel->stores.count; i++) {
    const mci_store *store = &kernel->stores.items[i];
    mark(needed, store->extra);
    mark(needed, store->values[0]);
    mark(needed, store->values[1]);
    mark(needed, store->guard);
  }
  mark_operands(kernel, needed);
}

void mci_mark_routine(const mci_kernel *kernel, const mci_routine *routine, bool *needed) {
  memset(needed, 0, (size_t)kernel->instructions.count);
  for (int i = 0; i < routine->state_count; i++) mark(needed, routine->results[i]);
  mark_operands(kernel, needed);
}

int64_t mci_kernel_cost(const mci_kernel *kernel) {
  int64_t cost = kernel->stores.count;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *instruction = &kernel->instructions.items[id];
    if (!instruction->varies) continue;
    const mci_callee *callee = mci_called_by(instruction);
    cost += callee                           ? callee->snippet->cost
            : instruction->kind == MCI_IR_OP ? mci_ops[instruction->op].cost
                                             : 1;
  }
  return cost;
}

typedef struct {
  mci_pool *pool;
  const mci_kernel *from;
  mci_kernel to;
  int *instructions, *forms; /* the new number plus 1 */
} tidying;

static int keep_form(tidying *tidy, int form) {
  if (form == MCI_NOTHING) return form;
  if (!tidy->forms[form]) {
    tidy->forms[form] = MCI_PUSH(tidy->pool, tidy->to.forms, tidy->from->forms.items[form]) + 1;
  }
  return tidy->forms[form] - 1;
}

static int keep(tidying *tidy, int id);

static int keep_reducer(tidying *tidy, mci_reducer reducer) {
  for (int i = 0; i < 2; i++) {
    reducer.identity[i] = keep(tidy, reducer.identity[i]);
    reducer.combine.results[i] = keep(tidy, reducer.combine.results[i]);
    reducer.fold.results[i] = keep(tidy, reducer.fold.results[i]);
  }
  return MCI_PUSH(tidy->pool, tidy->to.reducers, reducer);
}

/* The depth of this recursion is bounded by the size of a stage. */
static int keep(tidying *tidy, int id) {
  if (id == MCI_NOTHING) return id;
  if (tidy->instructions[id]) return tidy->instructions[id] - 1;
  mci_instruction instruction = tidy->from->instructions.items[id];
  instruction.form = keep_form(tidy, instruction.form);
  instruction.sweep = 0;
  instruction.varies =
      instruction.form == MCI_NOTHING ? 0 : mci_form_loops(&tidy->to.forms.items[instruction.form]);
  for (int i = 0; i < 3; i++) {
    instruction.operands[i] = keep(tidy, instruction.operands[i]);
    if (instruction.operands[i] == MCI_NOTHING) continue;
    const mci_instruction *operand = &tidy->to.instructions.items[instruction.operands[i]];
    instruction.varies |= operand->varies;
    instruction.sweep = (int)mci_max(instruction.sweep, operand->sweep);
  }
  if (instruction.kind == MCI_IR_REDUCE) {
    instruction.constant = keep_reducer(tidy, tidy->from->reducers.items[instruction.constant]);
    instruction.varies = mci_first_loops(tidy->to.outer_count);
    tidy->to.sweeps = (int)mci_max(tidy->to.sweeps, ++instruction.sweep);
  }
  tidy->instructions[id] = MCI_PUSH(tidy->pool, tidy->to.instructions, instruction) + 1;
  return tidy->instructions[id] - 1;
}

mci_kernel mci_tidy_kernel(mci_pool *pool, mci_pool *scratch, const mci_kernel *kernel) {
  tidying tidy = {.pool = pool,
                  .from = kernel,
                  .to = {.loop_count = kernel->loop_count,
                         .outer_count = kernel->outer_count,
                         .chunked_extent = kernel->chunked_extent,
                         .along_inner = kernel->along_inner,
                         .repeats = kernel->repeats,
                         .fixed_shape = kernel->fixed_shape},
                  .instructions = MCI_ALLOCATE(scratch, int, kernel->instructions.count),
                  .forms = MCI_ALLOCATE(scratch, int, kernel->forms.count)};
  memcpy(tidy.to.extent, kernel->extent, sizeof kernel->extent);
  for (int i = 0; i < kernel->stores.count; i++) {
    mci_store store = kernel->stores.items[i];
    store.values[0] = keep(&tidy, store.values[0]);
    store.values[1] = keep(&tidy, store.values[1]);
    store.guard = keep(&tidy, store.guard);
    store.extra = keep(&tidy, store.extra);
    if (store.writing != MCI_WRITES_ONCE) store.position = keep(&tidy, store.position);
    store.form = keep_form(&tidy, store.form);
    (void)MCI_PUSH(pool, tidy.to.stores, store);
  }
  return tidy.to;
}

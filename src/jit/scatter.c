/* Scatters that take three kernels. Each goes over the indices and never over the destination. They
 * meet in a shadow: a temporary that has a cell for each element that could be written, of which
 * only those that are written get a value.
 *
 * Where writes come in no order, the last duplicate is found by an atomic maximum of their ranks.
 * Halves are combined as f32. So are narrow integers as i32, where that must be atomic, because an
 * atomic access to a whole word could reach outside the tensor. */
#include "expr/indexing.h"
#include "jit/compiler.h"
#include "jit/render/render.h"

typedef struct {
  mci_compiler *compiler;
  const mci_node *gather;
  mci_emitter emitter;
  mci_store store, shadow;
  mc_dtype dtype; /* of the shadow */
} scatter;

/* The source's size along a loop, or 1 if different positions of it can write one element. */
static int64_t distinct_size(const mci_node *gather, int loop) {
  const int axis = mci_gather_axis(gather), span = mci_gather_span(gather);
  if (loop >= axis && loop < axis + span) return 1;
  return gather->operands[0]->shape[loop < axis ? loop : loop + 1 - span];
}

static int add_form(scatter *work, const mci_form *form) {
  return MCI_PUSH(work->compiler->pool, work->emitter.kernel.forms, *form);
}

/* Elements that differ only along other loops than these share a cell. */
static void make_shadow(scatter *work, uint64_t loops) {
  const mci_node *gather = work->gather;
  mci_form form = {0};
  int64_t count = 1, step = 1;
  for (int loop = gather->rank; loop >= 0; loop--) {
    if (loop < gather->rank && loops >> loop & 1 && distinct_size(gather, loop) > 1) {
      form.stride[loop] = count;
      count *= distinct_size(gather, loop);
    }
    if (loop != mci_gather_axis(gather)) continue;
    step = count;
    count *= mci_gathered_size(gather);
  }
  mci_emitter *emitter = &work->emitter;
  work->shadow = work->store;
  work->shadow.buffer = mci_add_temporary(work->compiler, work->dtype, count);
  work->shadow.form = add_form(work, &form);
  work->shadow.extra = step == 1 ? work->store.position
                                 : mci_op2(emitter, MCI_OP_MUL, work->store.position,
                                           mci_emit(emitter, mci_blank(MCI_IR_SIZE, MC_I64, step)));
}

static int load_from(scatter *work, const mci_store *at, mc_dtype dtype) {
  mci_instruction load = mci_blank(MCI_IR_LOAD, dtype, 0);
  load.buffer = at->buffer;
  load.form = at->form;
  load.operands[0] = at->extra;
  return mci_emit(&work->emitter, load);
}

static mci_kernel storing(scatter *work, mci_store store, int value, mci_writing writing) {
  store.values[0] = value;
  store.writing = writing;
  mci_kernel kernel = work->emitter.kernel;
  kernel.stores.items = &store;
  return mci_tidy_kernel(work->compiler->pool, work->compiler->pool, &kernel);
}

static void find_last_duplicates(scatter *work, mci_kernel kernels[MCI_MAX_SCATTER_KERNELS]) {
  const mci_node *gather = work->gather;
  mci_emitter *emitter = &work->emitter;
  const mci_instruction *instructions = emitter->kernel.instructions.items;
  /* A row that has one index and one guard is settled once. */
  uint64_t loops =
      instructions[work->store.position].varies | instructions[work->store.guard].varies;
  mci_form order = {0};
  int64_t count = 1;
  for (int loop = gather->rank - 1; loop >= 0; loop--) {
    if (distinct_size(gather, loop) > 1 || gather->shape[loop] == 1) continue;
    order.stride[loop] = count;
    count *= gather->shape[loop];
    loops |= UINT64_C(1) << loop;
  }
  work->dtype = count <= INT32_MAX ? MC_I32 : MC_I64;
  make_shadow(work, loops);
  work->shadow.values[1] = MCI_NOTHING;
  mci_instruction index = mci_blank(MCI_IR_INDEX, work->dtype, 0);
  index.form = add_form(work, &order);
  const int rank = mci_emit(emitter, index);
  kernels[0] = storing(work, work->shadow, mci_like(emitter, rank, 0), MCI_KEEPS_LAST);
  kernels[1] = storing(work, work->shadow, rank, MCI_KEEPS_GREATEST);
  for (int loop = 0; loop < gather->rank; loop++) {
    if (!(loops >> loop & 1)) kernels[0].extent[loop] = kernels[1].extent[loop] = 1;
  }
  const int wins = mci_op2(emitter, MCI_OP_EQ, load_from(work, &work->shadow, work->dtype), rank);
  work->store.guard = mci_op2(emitter, MCI_OP_BITAND, work->store.guard, wins);
  kernels[2] = storing(work, work->store, work->store.values[0], MCI_KEEPS_LAST);
}

/* In the first and last kernels, duplicates write the same value. */
static void combine_wider(scatter *work, mc_dtype narrow,
                          mci_kernel kernels[MCI_MAX_SCATTER_KERNELS]) {
  mci_emitter *emitter = &work->emitter;
  work->dtype = mci_is_half(narrow) ? MC_F32 : MC_I32;
  make_shadow(work, ~UINT64_C(0));
  const int before = mci_emit_cast(emitter, load_from(work, &work->store, narrow), work->dtype),
            term = mci_emit_cast(emitter, work->store.values[0], work->dtype),
            after = mci_emit_cast(emitter, load_from(work, &work->shadow, work->dtype), narrow);
  kernels[0] = storing(work, work->shadow, before, MCI_KEEPS_LAST);
  kernels[1] = storing(work, work->shadow, term, work->store.writing);
  kernels[2] = storing(work, work->store, after, MCI_KEEPS_LAST);
}

int mci_expand_scatter(mci_compiler *compiler, const mci_stage *stage,
                       mci_kernel kernels[MCI_MAX_SCATTER_KERNELS]) {
  scatter work = {compiler,
                  stage->outputs.items[0].destination,
                  {.pool = compiler->pool, .kernel = kernels[0]},
                  .store = kernels[0].stores.items[0]};
  const mc_dtype dtype = mci_type_of(&work.emitter, work.store.values[0]);
  const bool atomic = mci_dialect_of(compiler->target)->scatters_atomically;
  if (work.store.writing == MCI_KEEPS_LAST) {
    if (!atomic) return 1;
    find_last_duplicates(&work, kernels);
  } else {
    if (!mci_is_half(dtype) && (!atomic || mci_dtype_bytes(dtype) >= 4)) return 1;
    combine_wider(&work, dtype, kernels);
  }
  return MCI_MAX_SCATTER_KERNELS;
}

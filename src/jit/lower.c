/* A stage's requests become instructions, operands first. */
#include <string.h>

#include "expr/faults.h"
#include "jit/calls.h"
#include "jit/emit.h"
#include "jit/refine.h"
#include "jit/render/render.h"

typedef struct {
  mci_compiler *compiler;
  const mci_stage *stage;
  mci_refinement loops;
  mci_emitter emitter;
  mci_interner variables; /* the derived ones that have been emitted */
  MCI_LIST_OF(int) variable_values;
  int pass; /* marks the requests that have their values */
} lowering;

static int emit_size(lowering *lower, int64_t size) {
  return mci_emit(&lower->emitter, mci_blank(MCI_IR_SIZE, MC_I64, size));
}

static int emit_index(lowering *lower, int index, mc_dtype dtype);
static mci_pair value_of(lowering *lower, int id);

/* Places are of the stage's own loops, and the functions that take an index want it refined. */
static int refined(const lowering *lower, int index) {
  return mci_refined_index(&lower->compiler->places, &lower->loops, index);
}

static int offset_of(const lowering *lower, int place, int rank, const int64_t *strides) {
  return refined(lower, mci_offset_of(&lower->compiler->places, place, rank, strides));
}

/* Where a gather's index leads, which is always within the axis, and whether it belongs there. */
typedef struct {
  int position, inside;
} location;

static location locate(lowering *lower, int request, mci_gather_mode mode, int64_t size) {
  mci_emitter *emitter = &lower->emitter;
  int index = value_of(lower, request).real;
  const int zero = mci_like(emitter, index, 0);
  if (mode == MCI_CLAMPED) {
    index = mci_op2(emitter, MCI_OP_MAXIMUM, index, zero);
    return (location){mci_op2(emitter, MCI_OP_MINIMUM, index, emit_size(lower, size - 1)),
                      MCI_NOTHING};
  }
  const int end = emit_size(lower, size);
  if (mode == MCI_CHECKED) {
    index = mci_select(emitter, mci_op2(emitter, MCI_OP_LT, index, zero),
                       mci_op2(emitter, MCI_OP_ADD, index, end), index);
  }
  const int inside = mci_op2(emitter, MCI_OP_LT, mci_emit_cast(emitter, index, MC_U64),
                             mci_emit_cast(emitter, end, MC_U64));
  return (location){mci_select(emitter, inside, index, zero), inside};
}

static int emit_inside(lowering *lower, const mci_node *gather, int request) {
  return locate(lower, request, (mci_gather_mode)gather->op, mci_gathered_size(gather)).inside;
}

static int emit_derived(lowering *lower, mci_derived derived) {
  mci_emitter *emitter = &lower->emitter;
  if (derived.divisor < 0)
    return locate(lower, (int)derived.index, mci_mode_of(&derived), derived.size).position;
  int value = emit_index(lower, (int)derived.index, MC_I64);
  if (derived.divisor > 1)
    value = mci_op2(emitter, MCI_OP_DIV, value, emit_size(lower, derived.divisor));
  return derived.divisor
             ? mci_op2(emitter, MCI_OP_REM, value, emit_size(lower, derived.size))
             : mci_op2(emitter, MCI_OP_MINIMUM, value, emit_size(lower, derived.size - 1));
}

static int emit_variable(lowering *lower, int64_t variable) {
  mci_pool *pool = lower->compiler->pool;
  const int id = mci_intern(pool, &lower->variables, &variable, sizeof variable);
  if (id < lower->variable_values.count) return lower->variable_values.items[id];
  (void)MCI_PUSH(pool, lower->variable_values, MCI_NOTHING);
  const int value = emit_derived(lower, *mci_derived_at(&lower->compiler->places, variable));
  return lower->variable_values.items[id] = value;
}

/* Gives the part of an index that is linear in the loops, and the rest as an instruction. */
static int emit_address(lowering *lower, int id, int *extra) {
  mci_emitter *emitter = &lower->emitter;
  const mci_index *index = mci_index_at(&lower->compiler->places, id);
  mci_form form = {.offset = index->offset};
  *extra = MCI_NOTHING;
  for (int64_t i = 0; i < index->term_count; i++) {
    const mci_term term = index->terms[i];
    if (term.variable < MCI_MAX_LOOPS) {
      form.stride[term.variable] = term.factor;
      continue;
    }
    int value = emit_variable(lower, term.variable);
    if (term.factor != 1)
      value = mci_op2(emitter, MCI_OP_MUL, value, emit_size(lower, term.factor));
    *extra = *extra == MCI_NOTHING ? value : mci_op2(emitter, MCI_OP_ADD, *extra, value);
  }
  return mci_emit_form(emitter, &form);
}

static int emit_index(lowering *lower, int index, mc_dtype dtype) {
  int extra;
  const int form = emit_address(lower, index, &extra);
  mci_instruction linear = mci_blank(MCI_IR_INDEX, extra == MCI_NOTHING ? dtype : MC_I64, 0);
  linear.form = form;
  const int value = mci_emit(&lower->emitter, linear);
  if (extra == MCI_NOTHING) return value;
  return mci_emit_cast(&lower->emitter, mci_op2(&lower->emitter, MCI_OP_ADD, value, extra), dtype);
}

static int emit_offset(lowering *lower, int place, int rank, const int64_t *strides,
                       mc_dtype dtype) {
  return emit_index(lower, offset_of(lower, place, rank, strides), dtype);
}

/* A word or an element, as a value of its dtype. */
static mci_pair emit_parts(lowering *lower, mci_instruction instruction, mc_dtype dtype) {
  mci_emitter *emitter = &lower->emitter;
  instruction.dtype = mci_stored_dtype(dtype);
  if (!mci_is_complex(dtype))
    return mci_single(mci_emit_cast(emitter, mci_emit(emitter, instruction), dtype));
  const bool load = instruction.kind == MCI_IR_LOAD;
  instruction.part = load ? MCI_REAL_PART : MCI_WHOLE;
  const int real = mci_emit(emitter, instruction);
  instruction.part = load ? MCI_IMAG_PART : MCI_WHOLE;
  instruction.constant += !load;
  return (mci_pair){real, mci_emit(emitter, instruction)};
}

static mci_pair emit_load(lowering *lower, const mci_vertex *vertex, int place, int buffer,
                          const int64_t *strides) {
  mci_instruction load = mci_blank(MCI_IR_LOAD, vertex->dtype, 0);
  load.buffer = buffer;
  load.form =
      emit_address(lower, offset_of(lower, place, vertex->node->rank, strides), &load.operands[0]);
  return emit_parts(lower, load, vertex->dtype);
}

static mci_pair emit_cast(mci_emitter *emitter, mci_pair value, mc_dtype to) {
  const int real = mci_emit_cast(emitter, value.real, mci_real_dtype(to));
  if (value.imag == MCI_NOTHING)
    return (mci_pair){real, mci_is_complex(to) ? mci_like(emitter, real, 0) : MCI_NOTHING};
  const int imag = mci_emit_cast(emitter, value.imag, mci_real_dtype(to));
  return to == MC_BOOL ? mci_single(mci_op2(emitter, MCI_OP_BITOR, real, imag))
                       : (mci_pair){real, imag};
}

static mci_pair emit_map(mci_emitter *emitter, mci_op op, mc_dtype dtype,
                         const mci_pair *operands) {
  if (op == MCI_OP_CAST) return emit_cast(emitter, operands[0], dtype);
  if (op == MCI_OP_BITCAST) return mci_single(mci_emit_bitcast(emitter, operands[0].real, dtype));
  if (op == MCI_OP_COMPLEX) return (mci_pair){operands[0].real, operands[1].real};
  if (operands[0].imag != MCI_NOTHING || operands[1].imag != MCI_NOTHING)
    return mci_emit_complex(emitter, op, operands);
  if (op == MCI_OP_WHERE)
    return mci_single(mci_select(emitter, operands[0].real, operands[1].real, operands[2].real));
  return mci_single(mci_emit_op(emitter, op, operands[0].real, operands[1].real, operands[2].real));
}

static mci_pair emit_pad(lowering *lower, const mci_node *node, int place, mci_pair value) {
  mci_emitter *emitter = &lower->emitter;
  const int zero = mci_like(emitter, value.real, 0);
  for (int axis = 0; axis < node->rank; axis++) {
    const int64_t size = node->operands[0]->shape[axis];
    if (size == node->shape[axis]) continue;
    const int index = emit_index(
        lower, refined(lower, mci_place_at(&lower->compiler->places, place)[axis]), MC_I64);
    const int inside = mci_op2(emitter, MCI_OP_LT, index, emit_size(lower, size));
    const mci_pair operands[] = {mci_single(inside), value, {zero, zero}};
    value = emit_map(emitter, MCI_OP_WHERE, node->dtype, operands);
  }
  return value;
}

static mci_pair emit_gather(lowering *lower, const mci_node *node, const mci_request *request) {
  mci_emitter *emitter = &lower->emitter;
  const int fill =
      mci_literal(emitter, mci_real_dtype(node->dtype),
                  node->op == MCI_CHECKED ? mci_faulty_value(mci_real_dtype(node->dtype))
                                          : mci_integer_scalar(0));
  const mci_pair outside = {fill, mci_is_complex(node->dtype) ? fill : MCI_NOTHING};
  if (node->operands[0]->count == 0) return outside;
  const mci_pair value = value_of(lower, request->operands[0]);
  if (node->op == MCI_CLAMPED) return value;
  const mci_pair operands[] = {mci_single(emit_inside(lower, node, request->operands[1])), value,
                               outside};
  return emit_map(emitter, MCI_OP_WHERE, node->dtype, operands);
}

static mci_pair emit_report(lowering *lower, const mci_vertex *fault, mci_pair value, int code) {
  mci_compiler *compiler = lower->compiler;
  if (!compiler->fault_buffer) {
    compiler->fault_buffer = mci_add_temporary(compiler, MC_I64, 0);
    compiler->schedule->buffers.items[compiler->fault_buffer].of_faults = true;
  }
  mci_instruction report = mci_blank(MCI_IR_REPORT, mci_real_dtype(fault->dtype), 0);
  report.buffer = compiler->fault_buffer;
  report.form = mci_emit_form(&lower->emitter, &(mci_form){.offset = fault->slot});
  report.operands[1] = code;
  int *parts[] = {&value.real, &value.imag}; /* Either may be all that is used. */
  for (int i = 0; i < 2 && *parts[i] != MCI_NOTHING; i++) {
    report.operands[0] = *parts[i];
    *parts[i] = mci_emit(&lower->emitter, report);
  }
  return value;
}

static mci_pair emit_reduce(lowering *lower, const mci_node *node, int source_place,
                            mci_pair term) {
  int64_t strides[MC_MAX_RANK] = {0}, count = 1;
  for (int axis = node->rank - 1; axis >= 0; axis--) {
    if (!(node->parameters[0] >> axis & 1)) continue;
    strides[axis] = count;
    count *= node->operands[0]->shape[axis];
  }
  const int position =
      emit_offset(lower, source_place, node->rank, strides, count < INT32_MAX ? MC_I32 : MC_I64);
  return mci_emit_reduction(&lower->emitter, (mci_reduction)node->op, term, position);
}

static bool divides_as_floats(const mci_compiler *compiler, const mci_vertex *vertex) {
  return (vertex->op == MCI_OP_DIV || vertex->op == MCI_OP_REM) && mci_is_integer(vertex->dtype) &&
         mci_dtype_bytes(vertex->dtype) <= 4 && mci_dialect_of(compiler->target)->divides_as_floats;
}

static mci_pair emit_request(lowering *lower, const mci_request *request) {
  const mci_compiler *compiler = lower->compiler;
  const mci_vertex *vertex = mci_vertex_at(compiler, request->vertex);
  const mci_node *node = vertex->node;
  if (request->loaded)
    return emit_load(lower, vertex, request->place, vertex->buffer, vertex->layout);
  mci_pair operands[3] = {mci_single(MCI_NOTHING), mci_single(MCI_NOTHING),
                          mci_single(MCI_NOTHING)};
  for (int i = 0; i < vertex->operand_count; i++)
    operands[i] = value_of(lower, request->operands[i]);
  int64_t dense[MC_MAX_RANK];
  mci_dense_strides(node->rank, node->shape, dense);
  switch (vertex->kind) {
    case MCI_SCALAR:
      return emit_parts(lower, mci_blank(MCI_IR_WORD, node->dtype, vertex->slot), node->dtype);
    case MCI_TENSOR:
      return emit_load(lower, vertex, request->place, vertex->slot, node->parameters);
    case MCI_IOTA: return mci_single(emit_offset(lower, request->place, 1, dense, node->dtype));
    case MCI_RANDOM:
      return mci_emit_random(&lower->emitter, node, vertex->slot,
                             emit_offset(lower, request->place, node->rank, dense, MC_I64));
    case MCI_MAP:
      if (vertex->op == MCI_OP_CALL) return mci_lower_call(compiler, &lower->emitter, request);
      if (mci_is_arguments(vertex)) return operands[0]; /* The call reads the rest. */
      if (divides_as_floats(compiler, vertex))
        return mci_single(
            mci_divide_as_floats(&lower->emitter, vertex->op, operands[0].real, operands[1].real));
      return emit_map(&lower->emitter, vertex->op, vertex->dtype, operands);
    case MCI_PAD: return emit_pad(lower, node, request->place, operands[0]);
    case MCI_FAULT: return emit_report(lower, vertex, operands[0], operands[1].real);
    case MCI_GATHER: return emit_gather(lower, node, request);
    case MCI_REDUCE:
      return emit_reduce(lower, node, compiler->requests.items[request->operands[0]].place,
                         operands[0]);
    default: return operands[0]; /* A view is all in its place, and a callee is no value. */
  }
}

/* Requests are lowered in order, except that a gather's source may come before its index. So the
 * depth of this recursion is bounded by the size of a stage. */
static mci_pair value_of(lowering *lower, int id) {
  mci_request *request = &lower->compiler->requests.items[id];
  if (request->pass != lower->pass) request->value = emit_request(lower, request);
  request->pass = lower->pass;
  return request->value;
}

/* A later store to the same buffer makes this one pointless. */
static bool is_overwritten(const mci_stage *stage, int which) {
  for (int i = which + 1; i < stage->outputs.count; i++) {
    const mci_output *later = &stage->outputs.items[i];
    if (later->buffer == stage->outputs.items[which].buffer && later->guard == MCI_NOTHING)
      return true;
  }
  return false;
}

static void emit_store(lowering *lower, const mci_output *output) {
  mci_compiler *compiler = lower->compiler;
  mci_emitter *emitter = &lower->emitter;
  const mci_request *request = &compiler->requests.items[output->value];
  const mci_vertex *vertex = mci_vertex_at(compiler, request->vertex);
  const bool assigns = output->buffer != MCI_NOTHING;
  if (assigns && request->loaded && vertex->buffer == output->buffer)
    return; /* It is already there. */

  if (!assigns) vertex = mci_vertex_at(compiler, lower->stage->root); /* It may be a join. */
  const mci_node *node = output->destination;
  mci_store store = {.buffer = assigns ? output->buffer : vertex->buffer, .guard = MCI_NOTHING};
  if (output->guard != MCI_NOTHING) store.guard = value_of(lower, output->guard).real;
  if (mci_is_scatter(lower->stage)) {
    store.writing = mci_writing_of(node);
    store.position =
        locate(lower, output->indices[0], (mci_gather_mode)node->op, mci_gathered_size(node))
            .position;
  }
  for (const int *index = output->indices; assigns && node->kind != MCI_TENSOR;
       node = node->operands[0]) {
    if (node->kind != MCI_GATHER) continue;
    const int inside = emit_inside(lower, node, *index++);
    store.guard =
        store.guard == MCI_NOTHING ? inside : mci_op2(emitter, MCI_OP_BITAND, store.guard, inside);
  }
  store.form = emit_address(
      lower,
      offset_of(lower, output->place, node->rank, assigns ? node->parameters : vertex->layout),
      &store.extra);
  /* Dropped writes share an address with others, so this must never pass for a plain store. */
  if (output->indices && store.extra == MCI_NOTHING)
    store.extra = mci_literal(emitter, MC_I64, mci_integer_scalar(0));
  store.values[0] = mci_emit_cast(emitter, request->value.real, mci_stored_dtype(vertex->dtype));
  store.values[1] = request->value.imag;
  emitter->kernel.fixed_shape |= assigns && output->destination->flags & MCI_FIXED;
  (void)MCI_PUSH(compiler->pool, emitter->kernel.stores, store);
}

static lowering lower_over(mci_compiler *compiler, const mci_stage *stage,
                           const mci_refinement *loops) {
  lowering lower = {compiler, stage, *loops, .emitter = {.pool = compiler->pool},
                    .pass = ++compiler->lowerings};
  mci_kernel *kernel = &lower.emitter.kernel;
  kernel->loop_count = kernel->outer_count = loops->count;
  memcpy(kernel->extent, loops->extent, sizeof kernel->extent);
  compiler->places.extent = stage->extent;
  for (int id = stage->requests; id != MCI_NOTHING;
       id = compiler->requests.items[id].next_in_stage) {
    value_of(&lower, id);
  }
  for (int i = 0; i < stage->outputs.count; i++) {
    /* A pointless value may still have a fault to report. */
    if (compiler->schedule->faults.count || !is_overwritten(stage, i))
      emit_store(&lower, &stage->outputs.items[i]);
  }
  return lower;
}

static bool refine_further(const lowering *lower, mci_refinement *loops) {
  for (int i = 0; i < lower->variables.keys.count; i++) {
    const int64_t *variable = lower->variables.keys.items[i].key;
    if (mci_refine_for(&lower->compiler->places, loops, *variable)) return true;
  }
  return false;
}

mci_kernel mci_lower(mci_compiler *compiler, const mci_stage *stage, uint64_t *inner) {
  /* A chain's blocks are cut from the first loop, or where that is not so blocks.c has let in no
   * reshape. A scatter's loops keep their order. */
  mci_refinement loops = {stage->loop_count, stage->loop_count, .inner = mci_inner_loops(stage),
                          .whole = mci_is_scatter(stage) ? ~UINT64_C(0) : stage->chain != 0};
  memcpy(loops.extent, stage->extent, sizeof loops.extent);
  lowering best = lower_over(compiler, stage, &loops);
  for (lowering tried = best; refine_further(&tried, &loops);) {
    tried = lower_over(compiler, stage, &loops);
    if (tried.variable_values.count < best.variable_values.count) best = tried;
  }
  *inner = best.loops.inner;
  return mci_tidy_kernel(compiler->pool, compiler->pool, &best.emitter.kernel);
}

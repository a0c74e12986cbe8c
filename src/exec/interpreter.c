/* Each instruction has a register of many lanes, which run along the kernel's last loop. That
 * spreads the cost of deciding what to do. It uses one thread. */
#include "exec/interpreter.h"

#include <string.h>

enum { LANES = 128, STATES = 4 }; /* a part and a total, of two values each */

typedef mci_word lanes[LANES];

typedef struct {
  const mci_kernel *kernel;
  const mci_bindings *bindings;
  lanes *registers, *states;
  bool *needs; /* a row for each sweep, and for each reducer's two routines */
  int64_t position[MCI_MAX_LOOPS];
  int count; /* of lanes in use */
} machine;

static size_t need_rows(const mci_kernel *kernel) {
  return (size_t)kernel->sweeps + 1 + 2 * (size_t)kernel->reducers.count;
}

static size_t register_count(const mci_kernel *kernel) {
  return (size_t)kernel->instructions.count + STATES * (size_t)kernel->reducers.count;
}

size_t mci_interpreter_bytes(const mci_kernel *kernel) {
  return register_count(kernel) * sizeof(lanes) +
         need_rows(kernel) * (size_t)kernel->instructions.count;
}

static bool *needs_at(const machine *state, int64_t row) {
  return state->needs + row * state->kernel->instructions.count;
}

static bool *routine_needs(const machine *state, int64_t reducer, bool fold) {
  return needs_at(state, state->kernel->sweeps + 1 + 2 * reducer + fold);
}

static lanes *part_of(const machine *state, int64_t reducer) {
  return &state->states[STATES * reducer];
}
static lanes *total_of(const machine *state, int64_t reducer) {
  return part_of(state, reducer) + 2;
}

static void fill(mci_word *values, int count, mci_word value) {
  for (int lane = 0; lane < count; lane++) values[lane] = value;
}

/* A form's value in each lane. */
static void locate(const machine *state, int form, int extra, int64_t *offsets) {
  const mci_form *linear = &state->kernel->forms.items[form];
  const int last = state->kernel->loop_count - 1;
  int64_t first = linear->offset + linear->block_step * state->bindings->block;
  for (int loop = 0; loop <= last; loop++) first += linear->stride[loop] * state->position[loop];
  for (int lane = 0; lane < state->count; lane++) {
    offsets[lane] = first + lane * linear->stride[last] +
                    (extra == MCI_NOTHING ? 0 : (int64_t)state->registers[extra][lane]);
  }
}

static char *element_at(const machine *state, int buffer, int64_t offset, bool imaginary) {
  const int bytes = mci_dtype_bytes(state->bindings->schedule->buffers.items[buffer].dtype);
  return mci_address_in(state->bindings, buffer, offset * bytes + (imaginary ? bytes / 2 : 0));
}

static void fetch(const machine *state, const mci_instruction *instruction, mci_word *result) {
  int64_t offsets[LANES];
  locate(state, instruction->form, instruction->operands[0], offsets);
  for (int lane = 0; lane < state->count; lane++) {
    const void *from = instruction->kind == MCI_IR_INDEX
                           ? (const void *)&offsets[lane]
                           : element_at(state, instruction->buffer, offsets[lane],
                                        instruction->part == MCI_IMAG_PART);
    result[lane] = 0;
    memcpy(&result[lane], from, (size_t)mci_dtype_bytes(instruction->dtype));
  }
}

static void apply(const machine *state, const mci_instruction *instruction, mci_word *result) {
  const mc_dtype from = state->kernel->instructions.items[instruction->operands[0]].dtype;
  const mci_word *operands[3];
  for (int i = 0; i < 3; i++)
    operands[i] =
        state->registers[instruction->operands[i < mci_ops[instruction->op].arity ? i : 0]];
  if (instruction->op == MCI_OP_WHERE) {
    for (int lane = 0; lane < state->count; lane++)
      result[lane] = operands[operands[0][lane] ? 1 : 2][lane];
  } else if (instruction->op == MCI_OP_BITCAST) {
    memcpy(result, operands[0], (size_t)state->count * sizeof *result);
  } else if (instruction->op == MCI_OP_CAST) {
    for (int lane = 0; lane < state->count; lane++) {
      result[lane] =
          mci_to_word(mci_convert(mci_load_scalar(&operands[0][lane], from), instruction->dtype));
    }
  } else {
    mci_evaluate((mci_op)instruction->op, from, operands, result, (size_t)state->count);
  }
}

static void report(const machine *state, const mci_instruction *instruction, mci_word *result) {
  const int64_t fault = state->kernel->forms.items[instruction->form].offset;
  int64_t *record = (int64_t *)element_at(state, instruction->buffer, fault, false);
  for (int lane = 0; lane < state->count; lane++) {
    const mci_word code = state->registers[instruction->operands[1]][lane];
    if (code) __atomic_store_n(record, (int64_t)code, __ATOMIC_RELAXED);
    result[lane] = state->registers[instruction->operands[0]][lane];
  }
}

static void compute(const machine *state, const bool *needed, const mci_word *const *parameters) {
  const mci_instruction *instructions = state->kernel->instructions.items;
  for (int id = 0; id < state->kernel->instructions.count; id++) {
    if (!needed[id]) continue;
    const mci_instruction *instruction = &instructions[id];
    mci_word *result = state->registers[id];
    switch ((mci_ir_kind)instruction->kind) {
      case MCI_IR_LITERAL:
      case MCI_IR_SIZE: fill(result, state->count, (mci_word)instruction->constant); break;
      case MCI_IR_WORD:
        fill(result, state->count, state->bindings->program->words.items[instruction->constant]);
        break;
      case MCI_IR_PARAMETER:
        if (parameters)
          memcpy(result, parameters[instruction->constant], (size_t)state->count * sizeof *result);
        break;
      case MCI_IR_INDEX:
      case MCI_IR_LOAD: fetch(state, instruction, result); break;
      case MCI_IR_OP: apply(state, instruction, result); break;
      case MCI_IR_REPORT: report(state, instruction, result); break;
      case MCI_IR_REDUCE:
        fill(result, state->count, total_of(state, instruction->constant)[0][0]);
        break;
      case MCI_IR_SECOND:
        fill(result, state->count,
             total_of(state, instructions[instruction->operands[0]].constant)[1][0]);
        break;
    }
  }
}

static void store_one(const mci_store *store, mc_dtype dtype, char *element, mci_word value) {
  const size_t bytes = (size_t)mci_dtype_bytes(dtype);
  mci_word before = 0, after = value;
  if (mci_combines(store->writing)) {
    memcpy(&before, element, bytes);
    mci_evaluate(mci_combining_op(store->writing), dtype,
                 (const mci_word *[]){&before, &value, &value}, &after, 1);
  }
  memcpy(element, &after, bytes);
}

static void store_all(const machine *state) {
  compute(state, needs_at(state, state->kernel->sweeps), NULL);
  for (int i = 0; i < state->kernel->stores.count; i++) {
    const mci_store *store = &state->kernel->stores.items[i];
    const mc_dtype dtype = state->kernel->instructions.items[store->values[0]].dtype;
    int64_t offsets[LANES];
    locate(state, store->form, store->extra, offsets);
    for (int lane = 0; lane < state->count; lane++) {
      if (store->guard != MCI_NOTHING && !state->registers[store->guard][lane]) continue;
      for (int part = 0; part < 2 && store->values[part] != MCI_NOTHING; part++) {
        store_one(store, dtype, element_at(state, store->buffer, offsets[lane], part),
                  state->registers[store->values[part]][lane]);
      }
    }
  }
}

static void update(const machine *state, int64_t number, bool fold, lanes *target,
                   const mci_word *first, const mci_word *second) {
  const mci_reducer *reducer = &state->kernel->reducers.items[number];
  const mci_routine *routine = fold ? &reducer->fold : &reducer->combine;
  const mci_word *parameters[4] = {target[0], target[1]};
  parameters[routine->state_count] = first;
  parameters[routine->state_count + 1] = second;
  compute(state, routine_needs(state, number, fold), parameters);
  for (int i = 0; i < routine->state_count; i++) {
    memcpy(target[i], state->registers[routine->results[i]],
           (size_t)state->count * sizeof(mci_word));
  }
}

static void restart(const machine *state, int64_t number, lanes *target) {
  const mci_reducer *reducer = &state->kernel->reducers.items[number];
  for (int i = 0; i < 2 && reducer->identity[i] != MCI_NOTHING; i++) {
    fill(target[i], LANES,
         (mci_word)state->kernel->instructions.items[reducer->identity[i]].constant);
  }
}

static int64_t extent_of(const machine *state, int loop) {
  const mci_kernel *kernel = state->kernel;
  if (!kernel->chunked_extent || loop != kernel->outer_count) return kernel->extent[loop];
  return mci_min(kernel->extent[loop],
                 kernel->chunked_extent - state->position[0] * kernel->extent[loop]);
}

static int lanes_from_here(const machine *state) {
  const int last = state->kernel->loop_count - 1;
  return (int)mci_min(LANES, extent_of(state, last) - state->position[last]);
}

/* Moves loops `first` up to `end` on. False when they have come round to the start. */
static bool advance(machine *state, int first, int end) {
  for (int loop = end - 1; loop >= first; loop--) {
    state->position[loop] += loop == state->kernel->loop_count - 1 ? LANES : 1;
    if (state->position[loop] < extent_of(state, loop)) return true;
    state->position[loop] = 0;
  }
  return false;
}

static void fold_parts(machine *state, int sweep, int width) {
  state->count = width;
  MCI_EACH_REDUCTION(id, state->kernel, sweep) {
    const int64_t number = state->kernel->instructions.items[id].constant;
    lanes *part = part_of(state, number);
    update(state, number, true, total_of(state, number), part[0], part[1]);
    restart(state, number, part);
  }
}

static void run_sweep(machine *state, int sweep) {
  const mci_kernel *kernel = state->kernel;
  const mci_instruction *instructions = kernel->instructions.items;
  const int width = lanes_from_here(state);
  MCI_EACH_REDUCTION(id, kernel, sweep) {
    restart(state, instructions[id].constant, part_of(state, instructions[id].constant));
    restart(state, instructions[id].constant, total_of(state, instructions[id].constant));
  }
  for (int64_t terms = 1, more = true; more; terms++) {
    state->count = lanes_from_here(state);
    compute(state, needs_at(state, sweep), NULL);
    MCI_EACH_REDUCTION(id, kernel, sweep) {
      const int *operands = instructions[id].operands;
      update(state, instructions[id].constant, false, part_of(state, instructions[id].constant),
             state->registers[operands[0]], state->registers[operands[operands[1] != MCI_NOTHING]]);
    }
    more = advance(state, kernel->outer_count, kernel->loop_count);
    if (!more || terms % MCI_BLOCK_TERMS == 0) fold_parts(state, sweep, width);
  }
  for (int left = width; left > 1; left -= state->count) { /* the upper half onto the lower */
    state->count = left / 2;
    MCI_EACH_REDUCTION(id, kernel, sweep) {
      lanes *total = total_of(state, instructions[id].constant);
      update(state, instructions[id].constant, false, total, &total[0][left - state->count],
             &total[1][left - state->count]);
    }
  }
}

static void store_over(machine *state, int first_loop) {
  do {
    state->count = lanes_from_here(state);
    store_all(state);
  } while (advance(state, first_loop, state->kernel->loop_count));
}

void mci_interpret(const mci_kernel *kernel, const mci_bindings *bindings, void *scratch) {
  machine state = {kernel, bindings, .registers = scratch};
  state.states = state.registers + kernel->instructions.count;
  state.needs = (bool *)(state.registers + register_count(kernel));
  for (int sweep = 0; sweep <= kernel->sweeps; sweep++)
    mci_mark_sweep(kernel, sweep, needs_at(&state, sweep));
  for (int i = 0; i < kernel->reducers.count; i++) {
    mci_mark_routine(kernel, &kernel->reducers.items[i].combine, routine_needs(&state, i, false));
    mci_mark_routine(kernel, &kernel->reducers.items[i].fold, routine_needs(&state, i, true));
  }
  if (kernel->sweeps == 0) {
    store_over(&state, 0);
    return;
  }
  do {
    for (int sweep = 0; sweep < kernel->sweeps; sweep++) run_sweep(&state, sweep);
    if (mci_stores_in_sweep(kernel)) {
      store_over(&state, kernel->outer_count);
    } else {
      state.count = 1;
      store_all(&state);
    }
  } while (advance(&state, 0, kernel->outer_count));
}

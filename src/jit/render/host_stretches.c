/* Stretches. The indices of a block, a pad or a roll are ramps: along a row they move by a fixed
 * step, until some comparison with a bound changes its answer. So a kernel works out how far all
 * the answers stay as they are, and does that stretch with plain vector accesses. A ramp is then
 * two scalars, r<k> for its value at `start` and d<k> for its step, and takes no 64-bit lanes. */
#include "jit/render/host.h"

static bool is_wide(mc_dtype dtype) { return dtype == MC_I64 || dtype == MC_U64; }

static bool moves(const mci_kernel *kernel, int id) {
  return kernel->instructions.items[id].varies >> (kernel->loop_count - 1);
}

static bool compares(mci_op op) {
  return op == MCI_OP_LT || op == MCI_OP_LE || op == MCI_OP_GT || op == MCI_OP_GE ||
         op == MCI_OP_MINIMUM || op == MCI_OP_MAXIMUM;
}

/* A reshape's digit. Stretches end where its quotient changes, so they must be worth starting. */
static bool is_slow_digit(const mci_kernel *kernel, const mci_instruction *division) {
  enum { LEAST_DIVISOR = 32 };
  const mci_instruction *dividend = &kernel->instructions.items[division->operands[0]],
                        *divisor = &kernel->instructions.items[division->operands[1]];
  if (divisor->kind != MCI_IR_SIZE || divisor->constant < 1) return false;
  if (dividend->kind == MCI_IR_OP && dividend->op == MCI_OP_DIV) return true;
  const int64_t step = dividend->kind == MCI_IR_INDEX
                           ? kernel->forms.items[dividend->form].stride[kernel->loop_count - 1]
                           : 1;
  return divisor->constant / LEAST_DIVISOR >= mci_abs(step);
}

/* Whether its value and step follow from its operands'. A bool's step is always 0. */
static bool follows(const mci_kernel *kernel, const bool *ramps, int id) {
  const mci_instruction *instruction = &kernel->instructions.items[id];
  if (instruction->kind != MCI_IR_OP) return instruction->kind == MCI_IR_INDEX;
  const mci_op op = (mci_op)instruction->op;
  const int *operands = instruction->operands;
  for (int i = 0; i < mci_arity(op); i++) {
    if (!ramps[operands[i]]) return false;
  }
  if (compares(op) || op == MCI_OP_MUL)
    return !moves(kernel, operands[0]) || !moves(kernel, operands[1]);
  if (op == MCI_OP_DIV || op == MCI_OP_REM) return is_slow_digit(kernel, instruction);
  if (op == MCI_OP_BITAND || op == MCI_OP_BITOR || op == MCI_OP_BITXOR)
    return instruction->dtype == MC_BOOL;
  return op == MCI_OP_ADD || op == MCI_OP_SUB || op == MCI_OP_NEG || op == MCI_OP_CAST ||
         op == MCI_OP_WHERE;
}

/* In a map, even an index that only picks the row would otherwise take 64-bit lanes. */
static bool is_helped(const mci_kernel *kernel, const bool *ramps, int extra) {
  return extra != MCI_NOTHING && ramps[extra] && (!kernel->along_inner || moves(kernel, extra));
}

const bool *mci_find_ramps(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const bool maps = kernel->outer_count == kernel->loop_count && !kernel->sweeps;
  if (!(maps || kernel->along_inner) || mci_scatters(kernel)) return NULL;
  bool *ramps = MCI_ALLOCATE(renderer->pool, bool, kernel->instructions.count), helps = false;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *instruction = &kernel->instructions.items[id];
    ramps[id] = (is_wide(instruction->dtype) || instruction->dtype == MC_BOOL) &&
                instruction->kind != MCI_IR_PARAMETER &&
                (!moves(kernel, id) || follows(kernel, ramps, id));
    helps |= instruction->kind == MCI_IR_LOAD && moves(kernel, id) &&
             is_helped(kernel, ramps, instruction->operands[0]);
  }
  for (int i = 0; i < kernel->stores.count; i++)
    helps |= is_helped(kernel, ramps, kernel->stores.items[i].extra);
  return helps ? ramps : NULL;
}

const bool *mci_find_scalars(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  const int count = kernel->instructions.count;
  /* MCI_NOTHING has a place too. */
  bool *scalar = MCI_ALLOCATE(renderer->pool, bool, count + 1) + 1;
  const bool *ramps = mci_find_ramps(renderer);
  if (!ramps) return scalar;
  for (int id = 0; id < count; id++) scalar[id] = ramps[id];
  for (int i = 0; i < kernel->stores.count; i++)
    scalar[kernel->stores.items[i].values[0]] = scalar[kernel->stores.items[i].values[1]] = false;
  for (int id = count - 1; id >= 0; id--) {
    const mci_instruction *user = &kernel->instructions.items[id];
    const bool from_scalars =
        (scalar[id] || (ramps[id] && user->dtype == MC_BOOL)) && follows(kernel, ramps, id);
    for (int i = 0; i < 3 && user->kind != MCI_IR_LOAD && !from_scalars; i++)
      scalar[user->operands[i]] = false;
  }
  return scalar;
}

static void declare(mci_renderer *renderer, int id, const char *value, const char *step) {
  mci_line(renderer, "const i64 r%d = %s, d%d = %s;", id, value, id, step);
}

static void declare_choice(mci_renderer *renderer, int id, const char *test, int a, int b) {
  declare(renderer, id, MCI_TEXT(renderer, "%s ? r%d : r%d", test, a, b),
          MCI_TEXT(renderer, "%s ? d%d : d%d", test, a, b));
}

/* Ends the stretch where the answer would change. Every comparison is turned into whether the
 * operand that moves is below the other, or with `inclusive` not above it. */
static void write_comparison(mci_renderer *renderer, int id) {
  const mci_kernel *kernel = renderer->kernel;
  const mci_instruction *instruction = &kernel->instructions.items[id];
  const mci_op op = (mci_op)instruction->op;
  const bool swapped = moves(kernel, instruction->operands[1]);
  const int ramp = instruction->operands[swapped], bound = instruction->operands[!swapped];
  const bool inclusive = (op == MCI_OP_LE || op == MCI_OP_GT) != swapped;
  const mc_dtype dtype = kernel->instructions.items[ramp].dtype;
  const char *type = mci_type_name(dtype), *order = dtype == MC_I64 ? " + SIGNED_ORDER" : "";
  const char *below = MCI_TEXT(renderer, "below%d", id);
  mci_line(renderer, "const int %s = (%s)r%d %s (%s)r%d;", below, type, ramp,
           inclusive ? "<=" : "<", type, bound);
  if (moves(kernel, ramp)) {
    mci_line(renderer, "steps = steps_on_one_side(r%d%s, d%d, r%d%s, %s, %d, steps);", ramp, order,
             ramp, bound, order, below, inclusive);
  }
  if (op == MCI_OP_MINIMUM) {
    declare_choice(renderer, id, below, ramp, bound);
  } else if (op == MCI_OP_MAXIMUM) {
    declare_choice(renderer, id, below, bound, ramp);
  } else {
    const bool holds_below = (op == MCI_OP_LT || op == MCI_OP_LE) != swapped;
    declare(renderer, id, holds_below ? below : MCI_TEXT(renderer, "!%s", below), "0");
  }
}

static void write_operator(mci_renderer *renderer, int id) {
  const mci_instruction *instruction = &renderer->kernel->instructions.items[id];
  const mci_op op = (mci_op)instruction->op;
  const int a = instruction->operands[0], b = instruction->operands[1];
  if (compares(op)) {
    write_comparison(renderer, id);
  } else if (op == MCI_OP_WHERE) {
    declare_choice(renderer, id, MCI_TEXT(renderer, "r%d", a), b, instruction->operands[2]);
  } else if (op == MCI_OP_MUL) {
    declare(renderer, id, MCI_TEXT(renderer, "r%d * r%d", a, b),
            MCI_TEXT(renderer, "d%d * r%d + r%d * d%d", a, b, a, b));
  } else if (op == MCI_OP_DIV || op == MCI_OP_REM) {
    mci_include(renderer, "kernels/host/quotients.h");
    if (moves(renderer->kernel, a))
      mci_line(renderer, "steps = steps_in_quotient(r%d, d%d, r%d, steps);", a, a, b);
    declare(renderer, id, MCI_TEXT(renderer, "r%d %c r%d", a, op == MCI_OP_DIV ? '/' : '%', b),
            op == MCI_OP_DIV ? "0" : MCI_TEXT(renderer, "d%d", a));
  } else if (b == MCI_NOTHING) {
    const char *sign = op == MCI_OP_NEG ? "-" : "";
    declare(renderer, id, MCI_TEXT(renderer, "%sr%d", sign, a),
            MCI_TEXT(renderer, "%sd%d", sign, a));
  } else {
    static const char symbols[MCI_OP_COUNT] = {[MCI_OP_ADD] = '+',
                                               [MCI_OP_SUB] = '-',
                                               [MCI_OP_BITAND] = '&',
                                               [MCI_OP_BITOR] = '|',
                                               [MCI_OP_BITXOR] = '^'};
    declare(renderer, id, MCI_TEXT(renderer, "r%d %c r%d", a, symbols[op], b),
            MCI_TEXT(renderer, "d%d %c d%d", a, symbols[op], b));
  }
}

static void write_ramp(mci_renderer *renderer, int id) {
  const mci_kernel *kernel = renderer->kernel;
  const mci_instruction *instruction = &kernel->instructions.items[id];
  if (!follows(kernel, renderer->ramps, id)) {
    const char *truth = instruction->dtype == MC_BOOL ? " != 0" : "";
    declare(renderer, id, MCI_TEXT(renderer, "v%d[0]%s", id, truth), "0");
    return;
  }
  if (instruction->kind == MCI_IR_INDEX) {
    declare(renderer, id, mci_form_value(renderer, instruction->form),
            mci_stride(renderer, instruction->form, kernel->loop_count - 1));
  } else {
    write_operator(renderer, id);
  }
  if (instruction->dtype == MC_BOOL)
    mci_line(renderer, "const vbool v%d = SPLAT(vbool, -r%d);", id, id);
}

void mci_open_stretches(mci_renderer *renderer, mci_lane_loop *loop) {
  const mci_kernel *kernel = renderer->kernel;
  renderer->ramps = mci_find_ramps(renderer);
  if (!renderer->ramps) return;
  const bool *scalar = mci_find_scalars(renderer);
  mci_include(renderer, "kernels/host/indices.h");
  mci_open_block(renderer, "for (i64 start = first, steps; start < %s; start += steps)",
                 loop->last);
  mci_line(renderer, "const i64 i%d = start;", loop->loop);
  mci_line(renderer, "steps = %s - start;", loop->last);
  for (int id = 0; id < kernel->instructions.count; id++) {
    if (!renderer->ramps[id] || !renderer->needed[id]) continue;
    write_ramp(renderer, id);
    /* Counting a scalar as in reach keeps its vector from being written. */
    if (!renderer->scope[id] && (scalar[id] || kernel->instructions.items[id].dtype == MC_BOOL))
      renderer->scope[id] = renderer->depth + 1;
  }
  mci_line(renderer, "const i64 until = start + steps;");
  loop->first = "start";
  loop->last = "until";
}

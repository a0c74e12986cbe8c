#include "jit/emit.h"

#include <math.h>

mci_instruction mci_blank(mci_ir_kind kind, mc_dtype dtype, int64_t constant) {
  return (mci_instruction){.kind = (uint8_t)kind,
                           .dtype = dtype,
                           .operands = {MCI_NOTHING, MCI_NOTHING, MCI_NOTHING},
                           .form = MCI_NOTHING,
                           .buffer = MCI_NOTHING,
                           .constant = constant};
}

int mci_emit(mci_emitter *emitter, mci_instruction instruction) {
  const int known = emitter->instructions.keys.count;
  const int id =
      mci_intern(emitter->pool, &emitter->instructions, &instruction, sizeof instruction);
  /* The kernel may have had instructions before this emitter began. */
  if (id == known) (void)MCI_PUSH(emitter->pool, emitter->kernel.instructions, instruction);
  return emitter->kernel.instructions.count - emitter->instructions.keys.count + id;
}

int mci_emit_form(mci_emitter *emitter, const mci_form *form) {
  const int id = mci_intern(emitter->pool, &emitter->forms, form, sizeof *form);
  return id < emitter->kernel.forms.count ? id
                                          : MCI_PUSH(emitter->pool, emitter->kernel.forms, *form);
}

int mci_literal(mci_emitter *emitter, mc_dtype dtype, mci_scalar value) {
  return mci_emit(
      emitter, mci_blank(MCI_IR_LITERAL, dtype, (int64_t)mci_to_word(mci_convert(value, dtype))));
}

int mci_like(mci_emitter *emitter, int other, double value) {
  return mci_literal(emitter, mci_type_of(emitter, other), mci_real_scalar(value));
}

static int plain_op(mci_emitter *emitter, mci_op op, mc_dtype dtype, int a, int b, int c) {
  mci_instruction instruction = mci_blank(MCI_IR_OP, dtype, 0);
  instruction.op = (uint8_t)op;
  instruction.operands[0] = a;
  instruction.operands[1] = b;
  instruction.operands[2] = c;
  return mci_emit(emitter, instruction);
}

int mci_select(mci_emitter *emitter, int condition, int a, int b) {
  return a == b ? a : plain_op(emitter, MCI_OP_WHERE, mci_type_of(emitter, a), condition, a, b);
}

/* An addend far smaller than the other can only break a tie. This enlarges it until an f64 sum of
 * the two is exact, which keeps it too small to do more. */
static int keep_addend(mci_emitter *emitter, int addend, int other) {
  const int least = mci_op2(emitter, MCI_OP_MUL, mci_op1(emitter, MCI_OP_ABS, other),
                            mci_like(emitter, other, 0x1p-29));
  const int size = mci_op2(emitter, MCI_OP_MAXIMUM, mci_op1(emitter, MCI_OP_ABS, addend), least);
  const int counts = mci_op2(emitter, MCI_OP_NE, addend, mci_like(emitter, addend, 0));
  const int changes =
      mci_op2(emitter, MCI_OP_BITAND, counts, mci_op1(emitter, MCI_OP_ISFINITE, other));
  return mci_select(emitter, changes, mci_op2(emitter, MCI_OP_COPYSIGN, size, addend), addend);
}

/* Unlike the other operators, this one would round twice if it went through f32. */
static int half_fma(mci_emitter *emitter, int a, int b, int c) {
  const int factor = mci_emit_cast(emitter, a, MC_F64), addend = mci_emit_cast(emitter, c, MC_F64);
  const int product = mci_op2(emitter, MCI_OP_MUL, factor, mci_emit_cast(emitter, b, MC_F64));
  const int first = keep_addend(emitter, product, addend);
  const int sum = mci_op2(emitter, MCI_OP_ADD, first, keep_addend(emitter, addend, product));
  return mci_emit_cast(emitter, sum, mci_type_of(emitter, a));
}

int mci_emit_op(mci_emitter *emitter, mci_op op, int a, int b, int c) {
  const mc_dtype dtype = mci_type_of(emitter, a);
  const mc_dtype result = mci_is_predicate(op) ? MC_BOOL : dtype;
  if (dtype == MC_BOOL && op == MCI_OP_BITNOT) {
    return mci_op2(emitter, MCI_OP_BITXOR, a, mci_like(emitter, a, 1));
  }
  if (!mci_is_half(dtype) && (dtype != MC_BOOL || mci_ops[op].rule == MCI_RULE_BITWISE)) {
    return plain_op(emitter, op, result, a, b, c);
  }
  if (op == MCI_OP_FMA) return half_fma(emitter, a, b, c);
  int wide[3] = {a, b, c};
  for (int i = 0; i < 3 && wide[i] != MCI_NOTHING; i++) {
    wide[i] = mci_emit_cast(emitter, wide[i], dtype == MC_BOOL ? MC_U8 : MC_F32);
  }
  return mci_emit_cast(emitter, mci_emit_op(emitter, op, wide[0], wide[1], wide[2]), result);
}

static int plain_cast(mci_emitter *emitter, int value, mc_dtype to) {
  return plain_op(emitter, MCI_OP_CAST, to, value, MCI_NOTHING, MCI_NOTHING);
}

int mci_emit_bitcast(mci_emitter *emitter, int value, mc_dtype to) {
  return plain_op(emitter, MCI_OP_BITCAST, to, value, MCI_NOTHING, MCI_NOTHING);
}

/* A quotient that is not whole is further from the next integer than the wider type can err. */
int mci_divide_as_floats(mci_emitter *emitter, mci_op op, int a, int b) {
  const mc_dtype dtype = mci_type_of(emitter, a),
                 wide = mci_dtype_bytes(dtype) <= 2 ? MC_F32 : MC_F64;
  const int divisor = plain_cast(emitter, b, wide);
  const int by_zero = mci_op2(emitter, MCI_OP_EQ, divisor, mci_like(emitter, divisor, 0));
  int ratio = mci_op2(emitter, MCI_OP_DIV, plain_cast(emitter, a, wide),
                      mci_select(emitter, by_zero, mci_like(emitter, divisor, INFINITY), divisor));
  if (mci_is_signed(dtype)) { /* The least integer over -1 wraps. */
    const double least = (double)mci_integer_min(dtype);
    ratio =
        mci_select(emitter, mci_op2(emitter, MCI_OP_EQ, ratio, mci_like(emitter, ratio, -least)),
                   mci_like(emitter, ratio, least), ratio);
  }
  const int quotient = plain_cast(emitter, ratio, dtype);
  if (op == MCI_OP_DIV) return quotient;
  const int rest = mci_op2(emitter, MCI_OP_SUB, a, mci_op2(emitter, MCI_OP_MUL, quotient, b));
  return mci_select(emitter, by_zero, mci_like(emitter, a, 0), rest);
}

static int saturating_cast(mci_emitter *emitter, int value, mc_dtype to) {
  /* Both bounds are powers of two or zero, so every float type holds them exactly. */
  const double low = (double)mci_integer_min(to);
  const double beyond = ldexp(1, 8 * mci_dtype_bytes(to) - mci_is_signed(to));
  const int too_low = mci_op2(emitter, MCI_OP_LT, value, mci_like(emitter, value, low));
  const int too_high = mci_op2(emitter, MCI_OP_GE, value, mci_like(emitter, value, beyond));
  const int outside =
      mci_op2(emitter, MCI_OP_BITOR, too_high, mci_op1(emitter, MCI_OP_ISNAN, value));
  const int raised = mci_select(emitter, too_low, mci_like(emitter, value, low), value);
  const int inside = mci_select(emitter, outside, mci_like(emitter, value, 0), raised);
  const int converted = plain_cast(emitter, inside, to);
  return mci_select(emitter, too_high, mci_like(emitter, converted, INFINITY), converted);
}

/* See MCI_BELOW_F64. */
static int fit_in_f64(mci_emitter *emitter, int value) {
  const int low = mci_like(emitter, value, MCI_BELOW_F64);
  const int sticky = mci_op2(emitter, MCI_OP_ADD, mci_op2(emitter, MCI_OP_BITAND, value, low), low);
  const int marked = mci_op2(emitter, MCI_OP_BITOR, value, sticky);
  const int cut = mci_op2(emitter, MCI_OP_BITAND, marked, mci_op1(emitter, MCI_OP_BITNOT, low));
  const int size = mci_op1(emitter, MCI_OP_ABS, value);
  return mci_select(emitter, mci_op2(emitter, MCI_OP_GT, size, mci_like(emitter, value, 0x1p53)),
                    cut, value);
}

int mci_emit_cast(mci_emitter *emitter, int value, mc_dtype to) {
  const mc_dtype from = mci_type_of(emitter, value);
  if (from == to) return value;
  if (from == MC_BOOL) {
    const int one = mci_literal(emitter, to, mci_integer_scalar(1));
    return mci_select(emitter, value, one, mci_like(emitter, one, 0));
  }
  if (mci_is_half(from)) return mci_emit_cast(emitter, plain_cast(emitter, value, MC_F32), to);
  if (to == MC_BOOL) return mci_op2(emitter, MCI_OP_NE, value, mci_like(emitter, value, 0));
  if (mci_is_half(to) && mci_is_integer(from)) {
    if (mci_dtype_bytes(from) == 8) value = fit_in_f64(emitter, value);
    value = plain_cast(emitter, value, mci_dtype_bytes(from) <= 2 ? MC_F32 : MC_F64);
  }
  if (mci_is_float(from) && mci_is_integer(to)) return saturating_cast(emitter, value, to);
  return plain_cast(emitter, value, to);
}

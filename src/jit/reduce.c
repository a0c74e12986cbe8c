/* Reductions as IR. Each is an identity and a routine, so renderers need to know none of them. */
#include <math.h>

#include "jit/emit.h"

static int parameter(mci_emitter *emitter, int position, int like) {
  return mci_emit(emitter, mci_blank(MCI_IR_PARAMETER, mci_type_of(emitter, like), position));
}

/* Kahan's summation. Once the total is infinite or NaN, the error must not spoil it. */
static mci_routine compensated_sum(mci_emitter *emitter, int term) {
  const int total = parameter(emitter, 0, term), error = parameter(emitter, 1, term);
  const int addend = mci_op2(emitter, MCI_OP_SUB, parameter(emitter, 2, term), error);
  const int sum = mci_op2(emitter, MCI_OP_ADD, total, addend);
  const int lost = mci_op2(emitter, MCI_OP_SUB, mci_op2(emitter, MCI_OP_SUB, sum, total), addend);
  const int finite = mci_op1(emitter, MCI_OP_ISFINITE, lost);
  return (mci_routine){2, 1, {sum, mci_select(emitter, finite, lost, mci_like(emitter, term, 0))}};
}

static mci_reducer plain_reducer(mci_emitter *emitter, mci_reduction reduction, int term) {
  static const struct {
    mci_op op, on_bools;
    double identity;
  } rows[] = {[MCI_SUM] = {MCI_OP_ADD, MCI_OP_BITOR, 0},
              [MCI_PROD] = {MCI_OP_MUL, MCI_OP_BITAND, 1},
              [MCI_MIN] = {MCI_OP_MINIMUM, MCI_OP_BITAND, INFINITY},
              [MCI_MAX] = {MCI_OP_MAXIMUM, MCI_OP_BITOR, -INFINITY}};
  const mc_dtype dtype = mci_type_of(emitter, term);
  const mci_op op = dtype == MC_BOOL ? rows[reduction].on_bools : rows[reduction].op;
  const int identity = mci_like(emitter, term, op == MCI_OP_BITOR ? 0 : rows[reduction].identity);
  const int state = parameter(emitter, 0, term);
  const mci_routine combine = {
      1, 1, {mci_op2(emitter, op, state, parameter(emitter, 1, term)), MCI_NOTHING}};
  if (reduction == MCI_SUM && mci_is_float(dtype)) {
    return (mci_reducer){1, {identity, identity}, combine, compensated_sum(emitter, term), true};
  }
  return (mci_reducer){1, {identity, MCI_NOTHING}, combine, combine, false};
}

static mci_reducer complex_product(mci_emitter *emitter, int part) {
  mci_pair factors[3] = {0};
  for (int i = 0; i < 2; i++) {
    factors[i].real = parameter(emitter, 2 * i, part);
    factors[i].imag = parameter(emitter, 2 * i + 1, part);
  }
  const mci_pair product = mci_emit_complex(emitter, MCI_OP_MUL, factors);
  const mci_routine combine = {2, 2, {product.real, product.imag}};
  const int one = mci_like(emitter, part, 1);
  return (mci_reducer){2, {one, mci_like(emitter, part, 0)}, combine, combine, false};
}

/* NaN beats every number, and of equals the earlier wins, so the order of the terms is free. */
static mci_reducer extreme_position(mci_emitter *emitter, bool least, int term, int position) {
  const int best = parameter(emitter, 0, term), best_at = parameter(emitter, 1, position);
  const int other = parameter(emitter, 2, term), other_at = parameter(emitter, 3, position);
  const int earlier = mci_op2(emitter, MCI_OP_LT, other_at, best_at);
  const int tied =
      mci_op2(emitter, MCI_OP_BITAND, mci_op2(emitter, MCI_OP_EQ, other, best), earlier);
  int wins = mci_op2(emitter, MCI_OP_BITOR,
                     mci_op2(emitter, least ? MCI_OP_LT : MCI_OP_GT, other, best), tied);
  if (mci_is_float(mci_type_of(emitter, term))) {
    const int nan_wins =
        mci_op2(emitter, MCI_OP_BITOR, mci_op2(emitter, MCI_OP_EQ, best, best), earlier);
    wins = mci_select(emitter, mci_op1(emitter, MCI_OP_ISNAN, other), nan_wins, wins);
  }
  const int value = mci_select(emitter, wins, other, best);
  const mci_routine combine = {2, 2, {value, mci_select(emitter, wins, other_at, best_at)}};
  const int worst = mci_like(emitter, term, least ? INFINITY : -INFINITY);
  return (mci_reducer){2, {worst, mci_like(emitter, position, INFINITY)}, combine, combine, false};
}

static mci_pair reduce(mci_emitter *emitter, mci_reducer reducer, mci_pair terms) {
  mci_instruction first = mci_blank(MCI_IR_REDUCE, mci_type_of(emitter, terms.real),
                                    MCI_PUSH(emitter->pool, emitter->kernel.reducers, reducer));
  first.operands[0] = terms.real;
  first.operands[1] = terms.imag;
  const int id = mci_emit(emitter, first);
  if (reducer.width == 1) return mci_single(id);
  mci_instruction second = mci_blank(MCI_IR_SECOND, mci_type_of(emitter, terms.imag), 0);
  second.operands[0] = id;
  return (mci_pair){id, mci_emit(emitter, second)};
}

mci_pair mci_emit_reduction(mci_emitter *emitter, mci_reduction reduction, mci_pair term,
                            int position) {
  if (reduction == MCI_ARGMIN || reduction == MCI_ARGMAX) {
    const bool logical = mci_type_of(emitter, term.real) == MC_BOOL;
    const int value = logical ? mci_emit_cast(emitter, term.real, MC_I32) : term.real;
    const mci_reducer reducer = extreme_position(emitter, reduction == MCI_ARGMIN, value, position);
    const mci_pair found = reduce(emitter, reducer, (mci_pair){value, position});
    return mci_single(mci_emit_cast(emitter, found.imag, MC_I64));
  }
  if (term.imag == MCI_NOTHING)
    return reduce(emitter, plain_reducer(emitter, reduction, term.real), term);
  if (reduction == MCI_PROD) return reduce(emitter, complex_product(emitter, term.real), term);
  const int real = mci_emit_reduction(emitter, reduction, mci_single(term.real), position).real;
  return (mci_pair){real,
                    mci_emit_reduction(emitter, reduction, mci_single(term.imag), position).real};
}

/* Complex operators, written in real ones. So no renderer knows of complex arithmetic, and it is
 * vectorised like the rest. expr/op.c lists the operators that are here. */
#include "jit/complex.h"

static mci_pair each_part(mci_emitter *emitter, mci_op op, mci_pair a, mci_pair b) {
  const int real = mci_op2(emitter, op, a.real, b.real);
  return (mci_pair){real, mci_op2(emitter, op, a.imag, b.imag)};
}

/* first (a.real, b.real) joined with first (a.imag, b.imag). */
static int across_parts(mci_emitter *emitter, mci_op join, mci_op first, mci_pair a, mci_pair b) {
  const mci_pair parts = each_part(emitter, first, a, b);
  return mci_op2(emitter, join, parts.real, parts.imag);
}

static mci_pair twice(int value) { return (mci_pair){value, value}; }

mci_pair mci_choose_pair(mci_emitter *emitter, int condition, mci_pair a, mci_pair b) {
  const int real = mci_select(emitter, condition, a.real, b.real);
  return (mci_pair){real, mci_select(emitter, condition, a.imag, b.imag)};
}

mci_pair mci_complex_product(mci_emitter *emitter, mci_pair a, mci_pair b) {
  if (a.imag == MCI_NOTHING) return each_part(emitter, MCI_OP_MUL, twice(a.real), b);
  if (b.imag == MCI_NOTHING) return each_part(emitter, MCI_OP_MUL, a, twice(b.real));
  const int real = across_parts(emitter, MCI_OP_SUB, MCI_OP_MUL, a, b);
  return (mci_pair){real, across_parts(emitter, MCI_OP_ADD, MCI_OP_MUL, a, mci_swapped(b))};
}

/* Smith's method: dividing through by the divisor's larger part keeps the squares from overflowing.
 */
mci_pair mci_complex_quotient(mci_emitter *emitter, mci_pair a, mci_pair b) {
  if (b.imag == MCI_NOTHING) return each_part(emitter, MCI_OP_DIV, a, twice(b.real));
  const mci_pair sizes = each_part(emitter, MCI_OP_ABS, b, twice(MCI_NOTHING));
  const int real_is_larger = mci_op2(emitter, MCI_OP_GE, sizes.real, sizes.imag);
  const mci_pair ordered = mci_choose_pair(emitter, real_is_larger, b, mci_swapped(b));
  const int zero = mci_like(emitter, a.real, 0), one = mci_like(emitter, a.real, 1);
  const int by_zero = mci_op2(emitter, MCI_OP_EQ, ordered.real, zero);
  const int ratio = mci_op2(emitter, MCI_OP_DIV, ordered.imag, ordered.real);
  const mci_pair unit =
      mci_choose_pair(emitter, real_is_larger, (mci_pair){one, ratio}, (mci_pair){ratio, one});
  const int divisor = across_parts(emitter, MCI_OP_ADD, MCI_OP_MUL, b, unit);
  const int real = across_parts(emitter, MCI_OP_ADD, MCI_OP_MUL, a, unit);
  const int imag = across_parts(emitter, MCI_OP_SUB, MCI_OP_MUL, mci_swapped(a), unit);
  const mci_pair dividend = mci_choose_pair(emitter, by_zero, a, (mci_pair){real, imag});
  return each_part(emitter, MCI_OP_DIV, dividend,
                   twice(mci_select(emitter, by_zero, zero, divisor)));
}

/* An odd circular function is its hyperbolic twin with the parts swapped, before and after. */
static mci_pair emit_function(const mci_math *math, mci_op op, mci_pair z, mci_pair exponent) {
  const mci_pair swapped = mci_swapped(z);
  switch (op) {
    case MCI_OP_SIGN: return mci_complex_sign(math, z);
    case MCI_OP_SQRT: return mci_complex_sqrt(math, z);
    case MCI_OP_POW: return mci_complex_pow(math, z, exponent);
    case MCI_OP_EXP:
    case MCI_OP_EXP2: return mci_complex_exp(math, op, z);
    case MCI_OP_EXPM1: return mci_complex_expm1(math, z);
    case MCI_OP_SINH:
    case MCI_OP_COSH: return mci_complex_hyperbolic(math, op, z);
    case MCI_OP_TANH: return mci_complex_tanh(math, z);
    case MCI_OP_SIN: return mci_swapped(mci_complex_hyperbolic(math, MCI_OP_SINH, swapped));
    case MCI_OP_COS:
      return mci_complex_hyperbolic(math, MCI_OP_COSH, (mci_pair){OF(NEG, z.imag), z.real});
    case MCI_OP_TAN: return mci_swapped(mci_complex_tanh(math, swapped));
    case MCI_OP_ASIN:
    case MCI_OP_ACOS: return mci_complex_arc(math, op, z);
    case MCI_OP_ATAN: return mci_swapped(mci_complex_atanh(math, swapped));
    case MCI_OP_ASINH: return mci_swapped(mci_complex_arc(math, MCI_OP_ASIN, swapped));
    case MCI_OP_ACOSH: {
      const mci_pair arc = mci_complex_arc(math, MCI_OP_ACOS, z);
      return (mci_pair){OF(ABS, arc.imag), WITH_SIGN(arc.real, z.imag)};
    }
    case MCI_OP_ATANH: return mci_complex_atanh(math, z);
    default: return mci_complex_log(math, op, z);
  }
}

mci_pair mci_emit_complex(mci_emitter *emitter, mci_op op, const mci_pair *operands) {
  const mci_pair a = operands[0], b = operands[1];
  switch (op) {
    case MCI_OP_MUL: return mci_complex_product(emitter, a, b);
    case MCI_OP_DIV: return mci_complex_quotient(emitter, a, b);
    case MCI_OP_FMA:
      return each_part(emitter, MCI_OP_ADD, mci_complex_product(emitter, a, b), operands[2]);
    case MCI_OP_WHERE: return mci_choose_pair(emitter, a.real, b, operands[2]);
    case MCI_OP_REAL: return mci_single(a.real);
    case MCI_OP_IMAG: return mci_single(a.imag);
    case MCI_OP_CONJ: return (mci_pair){a.real, mci_op1(emitter, MCI_OP_NEG, a.imag)};
    case MCI_OP_ABS: return mci_single(mci_op2(emitter, MCI_OP_HYPOT, a.real, a.imag));
    case MCI_OP_EQ:
    case MCI_OP_ISFINITE: return mci_single(across_parts(emitter, MCI_OP_BITAND, op, a, b));
    case MCI_OP_NE:
    case MCI_OP_ISNAN:
    case MCI_OP_ISINF: return mci_single(across_parts(emitter, MCI_OP_BITOR, op, a, b));
    case MCI_OP_ADD:
    case MCI_OP_SUB:
    case MCI_OP_NEG:
    case MCI_OP_RINT:
    case MCI_OP_ROUND: return each_part(emitter, op, a, b);
    default: return emit_function(&(mci_math){emitter, mci_type_of(emitter, a.real)}, op, a, b);
  }
}

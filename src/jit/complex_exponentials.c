/* The complex exponential, and the functions that are made of it. */
#include "jit/complex.h"

/* An exponential may overflow where its product with a sine does not. So up to two steps are taken
 * off a large exponent, and come back as factors. */
typedef struct {
  int exponent, factors[2];
} growth;

/* What is left of a large exponent is above 20, where sinh and cosh are exp / 2. */
static growth take_steps(const mci_math *math, mci_op op, int exponent) {
  const bool binary = op == MCI_OP_EXP2;
  const double limit = floor((mci_max_exponent(math) - 1) * (binary ? 1 : M_LN2)),
               step = limit - 24;
  const int factor = NUMBER(binary ? exp2(step) : exp(step));
  growth split = {.exponent = exponent};
  for (int i = 0; i < 2; i++) {
    const int large = IS_ABOVE(split.exponent, limit);
    split.exponent = CHOOSE(large, SUB(split.exponent, NUMBER(step)), split.exponent);
    split.factors[i] = CHOOSE(large, factor, NUMBER(1));
  }
  return split;
}

/* A zero stays one, even if the size is infinite. */
static int grow(const mci_math *math, growth split, int size, int wave) {
  return CHOOSE(IS(wave, 0), wave, MUL(MUL(MUL(wave, split.factors[0]), size), split.factors[1]));
}

mci_pair mci_complex_exp(const mci_math *math, mci_op op, mci_pair z) {
  const growth split = take_steps(math, op, z.real);
  const int size = mci_op1(math->emitter, op, split.exponent);
  /* The direction of a zero does not matter, even if it is unknown. */
  const int lost = BOTH(IS(z.real, -INFINITY), OF(BITNOT, OF(ISFINITE, z.imag)));
  const int angle = CHOOSE(lost, NUMBER(0), op == MCI_OP_EXP2 ? TIMES(M_LN2, z.imag) : z.imag);
  return (mci_pair){grow(math, split, size, OF(COS, angle)),
                    grow(math, split, size, OF(SIN, angle))};
}

mci_pair mci_complex_expm1(const mci_math *math, mci_pair z) {
  const mci_pair whole = mci_complex_exp(math, MCI_OP_EXP, z);
  const int near = IS_BELOW(OF(ABS, z.real), 1), angle = z.imag;
  const int cosine = OF(COS, angle), sine = OF(SIN, angle), one = NUMBER(1);
  const int versine =
      CHOOSE(IS_ABOVE(cosine, 0), DIV(MUL(sine, sine), ADD(one, cosine)), SUB(one, cosine));
  const int small = SUB(MUL(OF(EXPM1, z.real), cosine), versine);
  return (mci_pair){CHOOSE(near, small, SUB(whole.real, one)), whole.imag};
}

mci_pair mci_complex_hyperbolic(const mci_math *math, mci_op op, mci_pair z) {
  const growth split = take_steps(math, MCI_OP_EXP, OF(ABS, z.real));
  const int less_one = OF(EXPM1, split.exponent), whole = ADD(less_one, NUMBER(1));
  /* 1 - exp(-|x|). An infinite exponential would make it NaN. */
  const int rise = OF_BOTH(FMIN, DIV(less_one, whole), NUMBER(1));
  const int odd = TIMES(0.5, ADD(less_one, rise)), sign = WITH_SIGN(NUMBER(1), z.real);
  const int even = ADD(NUMBER(1), TIMES(0.5, MUL(less_one, rise)));
  const int cosine = OF(COS, z.imag), sine = OF(SIN, z.imag);
  if (op == MCI_OP_COSH)
    return (mci_pair){grow(math, split, even, cosine), grow(math, split, odd, MUL(sign, sine))};
  return (mci_pair){grow(math, split, odd, MUL(sign, cosine)), grow(math, split, even, sine)};
}

/* (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels. Both sides are
 * multiplied by 4 exp(-2|x|), so that nothing overflows. */
mci_pair mci_complex_tanh(const mci_math *math, mci_pair z) {
  const int exponent = TIMES(-2, OF(ABS, z.real));
  const int decay = OF(EXP, exponent), less_one = OF(EXPM1, exponent);
  const int lost = BOTH(OF(ISINF, z.real), OF(BITNOT, OF(ISFINITE, z.imag)));
  const int angle = CHOOSE(lost, WITH_SIGN(NUMBER(0), z.imag), z.imag);
  const int cosine = OF(COS, angle), scaled = MUL(TIMES(4, cosine), decay);
  const int divisor = ADD(MUL(less_one, less_one), MUL(scaled, cosine));
  const int real = DIV(MUL(less_one, ADD(NUMBER(1), decay)), divisor);
  const int imag = MUL(DIV(scaled, divisor), OF(SIN, angle));
  return (mci_pair){WITH_SIGN(real, z.real), CHOOSE(IS(angle, 0), angle, imag)};
}

enum { WHOLE_POWER_BITS = 7, WHOLE_POWER_LIMIT = 100 };

/* By repeated squaring, for a count below 2^WHOLE_POWER_BITS. */
static mci_pair whole_power(const mci_math *math, mci_pair base, int count) {
  mci_emitter *emitter = math->emitter;
  mci_pair power = {NUMBER(1), NUMBER(0)};
  for (int bit = 0; bit < WHOLE_POWER_BITS; bit++) {
    const int half = TIMES(0.5, count);
    count = OF(FLOOR, half);
    power = mci_choose_pair(emitter, OF_BOTH(NE, half, count),
                            bit ? mci_complex_product(emitter, power, base) : base, power);
    base = mci_complex_product(emitter, base, base);
  }
  return power;
}

/* As in NumPy, small whole powers are products, so that those of 1j or -2 are exact. */
mci_pair mci_complex_pow(const mci_math *math, mci_pair base, mci_pair exponent) {
  mci_emitter *emitter = math->emitter;
  const int zero = NUMBER(0), is_real = IS(exponent.imag, 0), count = OF(ABS, exponent.real);
  const mci_pair one = {NUMBER(1), zero}, logarithm = mci_complex_log(math, MCI_OP_LOG, base);
  const mci_pair scaled = mci_choose_pair(
      emitter, is_real, mci_complex_product(emitter, mci_single(exponent.real), logarithm),
      mci_complex_product(emitter, exponent, logarithm));
  const mci_pair product = whole_power(math, base, count);
  const mci_pair whole = mci_choose_pair(emitter, IS_BELOW(exponent.real, 0),
                                         mci_complex_quotient(emitter, one, product), product);
  const int is_whole =
      BOTH(is_real, BOTH(OF_BOTH(EQ, count, OF(FLOOR, count)), IS_BELOW(count, WHOLE_POWER_LIMIT)));
  /* A product that has overflowed says nothing of its parts, or of its reciprocal. */
  const int in_range =
      OF(ISFINITE, ADD(ADD(product.real, product.imag), ADD(whole.real, whole.imag)));
  const mci_pair power = mci_choose_pair(emitter, BOTH(is_whole, in_range), whole,
                                         mci_complex_exp(math, MCI_OP_EXP, scaled));
  const int of_zero = CHOOSE(IS_ABOVE(exponent.real, 0), zero, NUMBER(NAN));
  const int is_zero = BOTH(IS(base.real, 0), IS(base.imag, 0));
  return mci_choose_pair(emitter, BOTH(is_real, IS(count, 0)), one,
                         mci_choose_pair(emitter, is_zero, (mci_pair){of_zero, of_zero}, power));
}

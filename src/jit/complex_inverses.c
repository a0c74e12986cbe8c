/* The complex functions that have branch cuts. The sign of a zero says which side of a cut an
 * operand is on. */
#include "jit/complex.h"

static int has_infinity(const mci_math *math, mci_pair z) {
  return EITHER(OF(ISINF, z.real), OF(ISINF, z.imag));
}

static int larger_part(const mci_math *math, mci_pair z) {
  return OF_BOTH(FMAX, OF(ABS, z.real), OF(ABS, z.imag));
}

static mci_pair scaled_by(const mci_math *math, int factor, mci_pair z) {
  return (mci_pair){MUL(factor, z.real), MUL(factor, z.imag)};
}

/* A number whose square would be out of range is first scaled by 2 to plus or minus this power. */
static int shift(const mci_math *math) { return mci_max_exponent(math) / 4 * 3; }
static int is_huge(const mci_math *math, int size) {
  return IS_ABOVE(size, ldexp(1, shift(math) / 2));
}
static int is_tiny(const mci_math *math, int size) {
  return IS_BELOW(size, ldexp(1, -shift(math) / 2));
}

static int by_size(const mci_math *math, mci_pair z, double if_huge, double if_tiny,
                   double otherwise) {
  const int size = larger_part(math, z);
  return CHOOSE(is_huge(math, size), NUMBER(if_huge),
                CHOOSE(is_tiny(math, size), NUMBER(if_tiny), NUMBER(otherwise)));
}

static mci_pair in_range(const mci_math *math, mci_pair z) {
  return scaled_by(math, by_size(math, z, ldexp(1, -shift(math)), ldexp(1, shift(math)), 1), z);
}

/* An infinite number becomes a large one in the same direction. */
static mci_pair made_finite(const mci_math *math, mci_pair z) {
  const int large = NUMBER(ldexp(1, mci_max_exponent(math) - 4));
  const mci_pair rest = scaled_by(math, CHOOSE(has_infinity(math, z), NUMBER(0), NUMBER(1)), z);
  return (mci_pair){CHOOSE(OF(ISINF, z.real), WITH_SIGN(large, z.real), rest.real),
                    CHOOSE(OF(ISINF, z.imag), WITH_SIGN(large, z.imag), rest.imag)};
}

mci_pair mci_complex_sign(const mci_math *math, mci_pair z) {
  /* Scaling down further would lose a small part. */
  const mci_pair scaled = scaled_by(math, by_size(math, z, 0.5, ldexp(1, shift(math)), 1), z);
  const int size = OF_BOTH(HYPOT, scaled.real, scaled.imag), zero = NUMBER(0);
  /* As in NumPy, one infinite part decides, and two give NaN. */
  const int endless_real = OF(ISINF, z.real), endless_imag = OF(ISINF, z.imag);
  const int unit = CHOOSE(BOTH(endless_real, endless_imag), NUMBER(NAN), NUMBER(1));
  const mci_pair axis = {CHOOSE(endless_real, WITH_SIGN(unit, z.real), zero),
                         CHOOSE(endless_imag, WITH_SIGN(unit, z.imag), zero)};
  return mci_choose_pair(math->emitter, EITHER(IS(size, 0), has_infinity(math, z)), axis,
                         (mci_pair){DIV(scaled.real, size), DIV(scaled.imag, size)});
}

mci_pair mci_complex_sqrt(const mci_math *math, mci_pair z) {
  const mci_pair scaled = in_range(math, z);
  const int mean = TIMES(0.5, ADD(OF(ABS, scaled.real), OF_BOTH(HYPOT, scaled.real, scaled.imag)));
  const int back = by_size(math, z, ldexp(1, shift(math) / 2), ldexp(1, -shift(math) / 2), 1);
  const int height = OF(ABS, z.imag), endless = OF(ISINF, height);
  const int major = CHOOSE(endless, height, MUL(OF(SQRT, mean), back));
  const int minor = CHOOSE(EITHER(endless, IS(major, 0)), height, DIV(height, TIMES(2, major)));
  const int left = IS_BELOW(z.real, 0);
  return (mci_pair){CHOOSE(left, minor, major), WITH_SIGN(CHOOSE(left, major, minor), z.imag)};
}

/* A rounded result, and what the rounding lost. */
typedef struct {
  int rounded, lost;
} exact;

static exact exact_sum(const mci_math *math, int a, int b) {
  const int sum = ADD(a, b), taken = SUB(sum, a);
  return (exact){sum, ADD(SUB(a, SUB(sum, taken)), SUB(b, taken))};
}

static exact exact_square(const mci_math *math, int a) {
  const int square = MUL(a, a);
  return (exact){square, mci_emit_op(math->emitter, MCI_OP_FMA, a, a, OF(NEG, square))};
}

/* |z|^2 + addend, however much of it cancels. */
static int square_plus(const mci_math *math, mci_pair z, int addend) {
  const exact real = exact_square(math, z.real), imag = exact_square(math, z.imag);
  const exact large = exact_sum(math, real.rounded, imag.rounded);
  const exact small = exact_sum(math, real.lost, imag.lost);
  const exact rest = exact_sum(math, ADD(large.rounded, addend), large.lost);
  return ADD(ADD(rest.rounded, small.rounded), ADD(rest.lost, small.lost));
}

mci_pair mci_complex_log(const mci_math *math, mci_op op, mci_pair z) {
  const bool plus_one = op == MCI_OP_LOG1P;
  const int one = NUMBER(1);
  const int excess = square_plus(math, z, plus_one ? TIMES(2, z.real) : NUMBER(-1));
  if (plus_one) z.real = ADD(z.real, one);

  /* Near the unit circle the square is 1 + excess, and what that sum loses is added back. */
  const mci_pair scaled = in_range(math, z);
  const int near = IS_BELOW(OF(ABS, excess), 0.5);
  const int square = CHOOSE(near, ADD(one, excess),
                            ADD(MUL(scaled.real, scaled.real), MUL(scaled.imag, scaled.imag)));
  const double unit = op == MCI_OP_LOG2 ? M_LOG2E : op == MCI_OP_LOG10 ? M_LOG10E : 1;
  const double octave = op == MCI_OP_LOG2 ? 1 : unit * M_LN2, shifted = shift(math) * octave;
  const int rest = CHOOSE(near, TIMES(unit / 2, DIV(SUB(excess, SUB(square, one)), square)),
                          by_size(math, z, shifted, -shifted, 0));
  const int size =
      ADD(TIMES(0.5, mci_op1(math->emitter, plus_one ? MCI_OP_LOG : op, square)), rest);
  return (mci_pair){CHOOSE(has_infinity(math, z), NUMBER(INFINITY), size),
                    TIMES(unit, OF_BOTH(ATAN2, z.imag, z.real))};
}

/* From the roots of 1 - z and 1 + z, as Kahan does it. No sum of their products cancels. */
mci_pair mci_complex_arc(const mci_math *math, mci_op op, mci_pair given) {
  mci_pair z = made_finite(math, given);
  /* The products are as large as |z|, which may overflow. */
  const int shrunk = IS_ABOVE(larger_part(math, z), ldexp(1, mci_max_exponent(math) - 2));
  z = scaled_by(math, CHOOSE(shrunk, NUMBER(0.25), NUMBER(1)), z);
  const mci_pair minus =
      mci_complex_sqrt(math, (mci_pair){SUB(NUMBER(1), z.real), OF(NEG, z.imag)});
  const mci_pair plus = mci_complex_sqrt(math, (mci_pair){ADD(NUMBER(1), z.real), z.imag});
  const int stretch = OF(ABS, SUB(MUL(minus.real, plus.imag), MUL(minus.imag, plus.real)));
  const int size = ADD(OF(ASINH, stretch), CHOOSE(shrunk, NUMBER(2 * M_LN2), NUMBER(0)));
  const int imag = WITH_SIGN(CHOOSE(has_infinity(math, given), NUMBER(INFINITY), size), given.imag);
  if (op == MCI_OP_ACOS)
    return (mci_pair){TIMES(2, OF_BOTH(ATAN2, minus.real, plus.real)), OF(NEG, imag)};
  const int cosine = SUB(MUL(minus.real, plus.real), MUL(minus.imag, plus.imag));
  return (mci_pair){OF_BOTH(ATAN2, z.real, cosine), imag};
}

/* log1p(4x / ((1 - x)^2 + y^2)) / 4 + i atan2(2y, 1 - x^2 - y^2) / 2, for x >= 0. */
mci_pair mci_complex_atanh(const mci_math *math, mci_pair given) {
  const mci_pair z = made_finite(math, given);
  const int one =
      CHOOSE(is_huge(math, larger_part(math, z)), NUMBER(ldexp(1, -shift(math))), NUMBER(1));
  const int x = MUL(one, OF(ABS, z.real)), y = MUL(one, z.imag), gap = SUB(one, x);
  const int ratio = MUL(DIV(TIMES(4, x), ADD(MUL(gap, gap), MUL(y, y))), one);
  /* Right beside the pole y^2 underflows, and the ratio's fourth root serves. */
  const int at_pole = BOTH(IS(OF(ABS, z.real), 1), is_tiny(math, OF(ABS, z.imag)));
  const int logarithm =
      OF(LOG1P, CHOOSE(at_pole, DIV(NUMBER(M_SQRT2), OF(SQRT, OF(ABS, y))), ratio));
  const int real = CHOOSE(has_infinity(math, given), NUMBER(0),
                          CHOOSE(at_pole, logarithm, TIMES(0.25, logarithm)));
  const int angle = OF_BOTH(ATAN2, MUL(TIMES(2, y), one), SUB(MUL(gap, ADD(one, x)), MUL(y, y)));
  const int imag =
      CHOOSE(OF(ISINF, given.imag), WITH_SIGN(NUMBER(M_PI_2), given.imag), TIMES(0.5, angle));
  return (mci_pair){WITH_SIGN(real, given.real), imag};
}

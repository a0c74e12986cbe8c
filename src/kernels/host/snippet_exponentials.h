/* Exponentials and logarithms for snippets. A call to libm would keep a loop from being vectorised,
 * and these have no call and no branch. A float goes through the same code with fewer terms. */
#ifndef MATC_KERNELS_HOST_SNIPPET_EXPONENTIALS_H
#define MATC_KERNELS_HOST_SNIPPET_EXPONENTIALS_H

#ifndef __cplusplus
#define MCI_HELPER static inline __attribute__((always_inline))

typedef union {
  double value;
  unsigned long long bits;
} mci_double;

/* With ?: gcc would copy what follows into each branch, and then fail to join them again. */
MCI_HELPER double mci_pick(int test, double a, double b) {
  const unsigned long long mask = 0 - (unsigned long long)test;
  return (mci_double){.bits = ((mci_double){a}.bits & mask) | ((mci_double){b}.bits & ~mask)}.value;
}

/* e^x = (1 + rest) * first * second. Two powers of two reach further than one. */
typedef struct {
  double rest, first, second;
} mci_exponential;

MCI_HELPER mci_exponential mci_split_exponential(double x, int narrow) {
  x = mci_pick(x < -750, -750, mci_pick(x > 710, 710, x));
  /* Adding this leaves the nearest integer, with twice the exponent's bias, in the low bits. */
  const double rounder = 0x1.8p52 + 2 * 1023;
  const mci_double rounded = {x * 1.4426950408889634 + rounder};
  const double n = rounded.value - rounder;
  const double r = x - n * 0x1.62e42fefa3p-1 - n * 0x1.3de6af278ece6p-42, square = r * r;
  /* Taylor's series, for |r| < 0.35. */
  const double tail =
      narrow ? 0
             : square * (1.0 / 40320 + r * (1.0 / 362880) +
                         square * (1.0 / 3628800 + r * (1.0 / 39916800) +
                                   square * (1.0 / 479001600 + r * (1.0 / 6227020800))));
  const double series =
      1.0 / 2 + r * (1.0 / 6) +
      square * (1.0 / 24 + r * (1.0 / 120) + square * (1.0 / 720 + r * (1.0 / 5040) + tail));
  const mci_double first = {.bits = rounded.bits << 51 & 0x7ffULL << 52};
  const mci_double second = {.bits = (rounded.bits << 52) - first.bits};
  return (mci_exponential){r + square * series, first.value, second.value};
}

MCI_HELPER double mci_exp(double x, int narrow) {
  const mci_exponential e = mci_split_exponential(x, narrow);
  return (e.rest * e.first + e.first) * e.second;
}

MCI_HELPER double mci_expm1(double x, int narrow) {
  const mci_exponential e = mci_split_exponential(x, narrow);
  const mci_double second = {e.second}, inverse = {.bits = (2046ULL << 52) - second.bits};
  return __builtin_copysign((e.rest * e.first + (e.first - inverse.value)) * e.second, x);
}

MCI_HELPER double mci_tanh(double x, int narrow) {
  const double size = __builtin_fabs(x),
               grown = mci_expm1(mci_pick(size > 20, 40, 2 * size), narrow);
  return __builtin_copysign(grown / (grown + 2), x);
}

/* log(x) + correction. With x = 2^n (1 + f) and s = f / (2 + f), log(1 + f) is 2 atanh(s). */
MCI_HELPER double mci_corrected_log(double x, double correction, int narrow) {
  const unsigned long long one = 0x3ff0000000000000, root_of_half = 0x3fe6a09e667f3bcd;
  const mci_double normal = {x * mci_pick(x < 0x1p-1022, 0x1p52, 1)};
  const unsigned long long shifted = normal.bits + (one - root_of_half);
  const mci_double near_one = {.bits = (shifted & 0xfffffffffffff) + root_of_half};
  const mci_double biased = {.bits = shifted >> 52 | 0x433ULL << 52};
  const double n = biased.value - mci_pick(x < 0x1p-1022, 0x1p52 + 1023 + 52, 0x1p52 + 1023);
  const double f = near_one.value - 1, s = f / (f + 2), z = s * s, square = z * z;
  const double tail =
      narrow
          ? 0
          : square * (2.0 / 11 + z * (2.0 / 13) +
                      square * (2.0 / 15 + z * (2.0 / 17) + square * (2.0 / 19 + z * (2.0 / 21))));
  const double series = z * (2.0 / 3 + z * (2.0 / 5) + square * (2.0 / 7 + z * (2.0 / 9) + tail));
  const double result = n * 0.6931471805599453 + (f + (s * (series - f) + correction));
  const double beyond = mci_pick(x == 0, -__builtin_inf(), mci_pick(x < 0, __builtin_nan(""), x));
  return mci_pick((x > 0) & (x < __builtin_inf()), result, beyond);
}

MCI_HELPER double mci_log(double x, int narrow) { return mci_corrected_log(x, 0, narrow); }

MCI_HELPER double mci_log1p(double x, int narrow) {
  const double sum = x + 1;
  return __builtin_copysign(mci_corrected_log(sum, (x - (sum - 1)) / sum, narrow), x);
}
#endif

#endif

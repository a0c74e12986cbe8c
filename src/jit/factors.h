/* A matrix product's alpha and beta. A schedule may not look at a scalar, so it holds formulas of
 * the run's words, which are worked out at each launch. */
#ifndef MATC_JIT_FACTORS_H
#define MATC_JIT_FACTORS_H

#include "expr/evaluate.h"

enum { MCI_MAX_FORMULA = 16 };

/* Steps in postfix order. With none, it is 1. */
typedef struct {
  int count;
  struct {
    int word; /* to load, or -1 to apply the op */
    mci_op op;
    mc_dtype dtype;
  } steps[MCI_MAX_FORMULA];
} mci_scalar_formula;

typedef struct {
  mci_scalar_formula alpha, beta;
  bool negates_alpha, negates_beta;
  mci_scalar_formula condition; /* Where it is false, there is no addend. */
} mci_factor_formulas;

/* The result is alpha * product + beta * addend, as written: a zero factor keeps a NaN. A factor is
 * an f64, which scales each part of a complex number, or else a c128. */
typedef struct {
  mci_scalar alpha, beta;
  bool adds;
} mci_factors;

/* Whether a formula can hold an op, which it can if its value is sure to be a kernel's. */
bool mci_formula_takes(mci_op op, mc_dtype dtype);

/* Without formulas, alpha is 1. */
mci_factors mci_evaluate_factors(const mci_factor_formulas *formulas, bool has_addend,
                                 const mci_word *words);

/* BLAS skips what a zero multiplies, and may apply a factor to the parts of a sum. Both give what
 * was written only for a factor that is finite and not zero. */
bool mci_is_ordinary_factor(mci_scalar factor);

#endif

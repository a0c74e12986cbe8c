#include "jit/factors.h"

#include <math.h>

#include "expr/elementwise.h"

bool mci_formula_takes(mci_op op, mc_dtype dtype) {
  const bool exact = op == MCI_OP_ADD || op == MCI_OP_SUB || op == MCI_OP_MUL || op == MCI_OP_DIV ||
                     op == MCI_OP_NEG || op == MCI_OP_SQRT;
  return op == MCI_OP_CAST || (exact && !mci_is_complex(dtype));
}

static mci_scalar load(const mci_word *words, mc_dtype dtype) {
  mci_scalar value = mci_load_scalar(words, mci_real_dtype(dtype));
  if (mci_is_complex(dtype)) value.imag = mci_load_scalar(words + 1, value.dtype).real;
  value.dtype = dtype;
  return value;
}

static mci_scalar apply(mci_op op, mc_dtype dtype, const mci_scalar *operands) {
  if (op == MCI_OP_CAST) return mci_convert(operands[0], dtype);
  const mc_dtype working = mci_working_dtype(dtype);
  const mci_scalar first = mci_convert(operands[0], working),
                   last = mci_convert(operands[mci_arity(op) - 1], working);
  return mci_convert(mci_fold(op, working, (const mci_scalar *[3]){&first, &last}), dtype);
}

static mci_scalar evaluate(const mci_scalar_formula *formula, bool negated, const mci_word *words) {
  mci_scalar stack[MCI_MAX_FORMULA];
  stack[0] = mci_real_scalar(1);
  for (int i = 0, depth = 0; i < formula->count; i++, depth++) {
    const __typeof__(*formula->steps) *step = &formula->steps[i];
    if (step->word < 0) depth -= mci_arity(step->op);
    stack[depth] = step->word < 0 ? apply(step->op, step->dtype, stack + depth)
                                  : load(words + step->word, step->dtype);
  }
  mci_scalar value = mci_convert(stack[0], mci_is_complex(stack[0].dtype) ? MC_C128 : MC_F64);
  if (negated) value.real = -value.real, value.imag = -value.imag;
  return value;
}

mci_factors mci_evaluate_factors(const mci_factor_formulas *formulas, bool has_addend,
                                 const mci_word *words) {
  if (!formulas) return (mci_factors){.alpha = mci_real_scalar(1)};
  return (mci_factors){evaluate(&formulas->alpha, formulas->negates_alpha, words),
                       evaluate(&formulas->beta, formulas->negates_beta, words),
                       has_addend && evaluate(&formulas->condition, false, words).real != 0};
}

bool mci_is_ordinary_factor(mci_scalar factor) {
  return isfinite(factor.real) && isfinite(factor.imag) && (factor.real != 0 || factor.imag != 0);
}

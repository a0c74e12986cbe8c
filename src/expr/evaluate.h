/* The operator table's code, compiled into the library: for operations on C scalars alone, and for
 * the interpreter. */
#ifndef MATC_EXPR_EVALUATE_H
#define MATC_EXPR_EVALUATE_H

#include "core/scalar.h"
#include "expr/op.h"

/* A real value as kernels take it: its bytes in memory, in the low end of a word, then zeros. */
typedef uint64_t mci_word;

static inline mci_word mci_to_word(mci_scalar value) {
  mci_word word = 0;
  mci_store_scalar(&word, value);
  return word;
}

/* A complex value takes a word for each part. */
static inline int mci_word_count(mc_dtype dtype) { return mci_is_complex(dtype) ? 2 : 1; }

static inline void mci_to_words(const mci_scalar *value, mci_word *words) {
  if (value->dtype == MC_F32) {
    const union {
      float real;
      uint32_t bits;
    } single = {(float)value->real};
    words[0] = single.bits;
  } else if (value->dtype == MC_F64 || value->dtype == MC_I64) {
    words[0] = value->natural;
  } else if (mci_is_complex(value->dtype)) {
    const mc_dtype part = mci_real_dtype(value->dtype);
    words[0] = mci_to_word((mci_scalar){.dtype = part, .real = value->real});
    words[1] = mci_to_word((mci_scalar){.dtype = part, .real = value->imag});
  } else {
    words[0] = mci_to_word(*value);
  }
}

/* Applies an op to `count` sets of operands, of an integer dtype, f32 or f64. All three arrays must
 * be valid whatever the arity. A predicate gives 0 or 1. `results` may be one of the operands. */
void mci_evaluate(mci_op op, mc_dtype dtype, const mci_word *const operands[3], mci_word *results,
                  size_t count);

#endif

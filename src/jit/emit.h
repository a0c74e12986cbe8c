/* Writing IR. Equal instructions are shared. Values are instruction numbers. */
#ifndef MATC_JIT_EMIT_H
#define MATC_JIT_EMIT_H

#include "expr/node.h"
#include "jit/ir.h"

typedef struct {
  mci_pool *pool;
  mci_kernel kernel;
  mci_interner instructions, forms;
} mci_emitter;

/* A value of any dtype. `imag` is MCI_NOTHING unless it is complex. */
typedef struct {
  int real, imag;
} mci_pair;

static inline mci_pair mci_single(int value) { return (mci_pair){value, MCI_NOTHING}; }

static inline mc_dtype mci_type_of(const mci_emitter *emitter, int value) {
  return emitter->kernel.instructions.items[value].dtype;
}

/* An instruction with no operands, form or buffer, to fill in and pass to mci_emit. */
mci_instruction mci_blank(mci_ir_kind kind, mc_dtype dtype, int64_t constant);
int mci_emit(mci_emitter *emitter, mci_instruction instruction);
int mci_emit_form(mci_emitter *emitter, const mci_form *form);

int mci_literal(mci_emitter *emitter, mc_dtype dtype, mci_scalar value);
/* A literal of the same dtype as another value. */
int mci_like(mci_emitter *emitter, int other, double value);

/* Any op on real operands of one dtype. Bools and halves are widened as needed. */
int mci_emit_op(mci_emitter *emitter, mci_op op, int a, int b, int c);
static inline int mci_op1(mci_emitter *emitter, mci_op op, int a) {
  return mci_emit_op(emitter, op, a, MCI_NOTHING, MCI_NOTHING);
}
static inline int mci_op2(mci_emitter *emitter, mci_op op, int a, int b) {
  return mci_emit_op(emitter, op, a, b, MCI_NOTHING);
}
int mci_select(mci_emitter *emitter, int condition, int a, int b);

/* Between real dtypes, with the meaning of mci_convert. */
int mci_emit_cast(mci_emitter *emitter, int value, mc_dtype to);

int mci_emit_bitcast(mci_emitter *emitter, int value, mc_dtype to);

/* MCI_OP_DIV or MCI_OP_REM of integers of up to 32 bits, by way of floats. */
int mci_divide_as_floats(mci_emitter *emitter, mci_op op, int a, int b);

/* complex.c: an op with at least one complex operand. */
mci_pair mci_emit_complex(mci_emitter *emitter, mci_op op, const mci_pair *operands);

/* random.c: element `index`, an i64, of a random node whose words start at `first_word`. */
mci_pair mci_emit_random(mci_emitter *emitter, const mci_node *node, int first_word, int index);

/* reduce.c: reduces over the inner loops. `position` is the term's, for argmin and argmax. */
mci_pair mci_emit_reduction(mci_emitter *emitter, mci_reduction reduction, mci_pair term,
                            int position);

#endif

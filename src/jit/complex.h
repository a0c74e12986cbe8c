/* A notation for complex functions in real operations. Its macros write through `math`, which must
 * be in scope. All values of one function have one dtype, f32 or f64. */
#ifndef MATC_JIT_COMPLEX_H
#define MATC_JIT_COMPLEX_H

#include <float.h>
#include <math.h>

#include "jit/emit.h"

typedef struct {
  mci_emitter *emitter;
  mc_dtype dtype;
} mci_math;

#define NUMBER(value) mci_literal(math->emitter, math->dtype, mci_real_scalar(value))
#define OF(op, a) mci_op1(math->emitter, MCI_OP_##op, a)
#define OF_BOTH(op, a, b) mci_op2(math->emitter, MCI_OP_##op, a, b)
#define ADD(a, b) OF_BOTH(ADD, a, b)
#define SUB(a, b) OF_BOTH(SUB, a, b)
#define MUL(a, b) OF_BOTH(MUL, a, b)
#define DIV(a, b) OF_BOTH(DIV, a, b)
#define BOTH(a, b) OF_BOTH(BITAND, a, b)
#define EITHER(a, b) OF_BOTH(BITOR, a, b)
#define WITH_SIGN(a, b) OF_BOTH(COPYSIGN, a, b)
#define TIMES(number, a) MUL(NUMBER(number), a)
#define IS(a, number) OF_BOTH(EQ, a, NUMBER(number))
#define IS_ABOVE(a, number) OF_BOTH(GT, a, NUMBER(number))
#define IS_BELOW(a, number) OF_BOTH(LT, a, NUMBER(number))
#define CHOOSE(condition, a, b) mci_select(math->emitter, condition, a, b)

/* Every finite value is below 2 to this power. */
static inline int mci_max_exponent(const mci_math *math) {
  return math->dtype == MC_F32 ? FLT_MAX_EXP : DBL_MAX_EXP;
}

static inline mci_pair mci_swapped(mci_pair z) { return (mci_pair){z.imag, z.real}; }

/* complex.c */
mci_pair mci_choose_pair(mci_emitter *emitter, int condition, mci_pair a, mci_pair b);
mci_pair mci_complex_product(mci_emitter *emitter, mci_pair a, mci_pair b);
mci_pair mci_complex_quotient(mci_emitter *emitter, mci_pair a, mci_pair b);

/* complex_exponentials.c. `op` is MCI_OP_EXP or MCI_OP_EXP2, and MCI_OP_SINH or MCI_OP_COSH. */
mci_pair mci_complex_exp(const mci_math *math, mci_op op, mci_pair z);
mci_pair mci_complex_expm1(const mci_math *math, mci_pair z);
mci_pair mci_complex_hyperbolic(const mci_math *math, mci_op op, mci_pair z);
mci_pair mci_complex_tanh(const mci_math *math, mci_pair z);
mci_pair mci_complex_pow(const mci_math *math, mci_pair base, mci_pair exponent);

/* complex_inverses.c. `op` is one of the four logarithms, and MCI_OP_ASIN or MCI_OP_ACOS. */
mci_pair mci_complex_sign(const mci_math *math, mci_pair z);
mci_pair mci_complex_sqrt(const mci_math *math, mci_pair z);
mci_pair mci_complex_log(const mci_math *math, mci_op op, mci_pair z);
mci_pair mci_complex_arc(const mci_math *math, mci_op op, mci_pair given);
mci_pair mci_complex_atanh(const mci_math *math, mci_pair given);

#endif

/* Random numbers as IR. generators/random.h describes the order of the elements. */
#include "generators/random.h"

#include <math.h>

#include "jit/emit.h"

typedef struct {
  mci_emitter *emitter;
  int first_word;
} source;

static int word(const source *from, int which, mc_dtype dtype) {
  return mci_emit(from->emitter, mci_blank(MCI_IR_WORD, dtype, from->first_word + which));
}

static int with(mci_emitter *emitter, int a, mci_op op, double constant) {
  return mci_op2(emitter, op, a, mci_like(emitter, a, constant));
}

/* The two words that hold an element. */
static int word_pair(const source *from, int element, bool wide) {
  mci_emitter *emitter = from->emitter;
  const int lane = with(emitter, with(emitter, element, MCI_OP_SHR, 2), MCI_OP_BITAND,
                        (1 << MCI_SUBSEQUENCE_BITS) - 1);
  const int subsequence =
      mci_op2(emitter, MCI_OP_ADD, lane, word(from, MCI_RANDOM_SUBSEQUENCE, MC_U64));
  const int round =
      with(emitter, with(emitter, element, MCI_OP_SHR, MCI_ROUND_BITS), MCI_OP_SHL, 2);
  const int position =
      mci_op2(emitter, MCI_OP_BITOR, round, with(emitter, element, MCI_OP_BITAND, 3));
  const int pair = wide ? position : with(emitter, position, MCI_OP_SHR, 1);
  return mci_emit_op(emitter, MCI_OP_PHILOX, pair, subsequence,
                     word(from, MCI_RANDOM_SEED, MC_U64));
}

/* Scaling by a power of two is exact, so this has the bits of a fused multiply-add. */
static int unit_interval(mci_emitter *emitter, int bits, mc_dtype dtype, int width) {
  const int scaled =
      with(emitter, mci_emit_cast(emitter, bits, dtype), MCI_OP_MUL, ldexp(1, -width));
  return with(emitter, scaled, MCI_OP_ADD, ldexp(1, -width - 1));
}

static int is_odd(mci_emitter *emitter, int element) {
  return with(emitter, with(emitter, element, MCI_OP_BITAND, 1), MCI_OP_NE, 0);
}

static int narrow_uniform(mci_emitter *emitter, int bits) {
  return unit_interval(emitter, mci_emit_cast(emitter, bits, MC_U32), MC_F32, 32);
}

static int wide_uniform(const source *from, int element) {
  mci_emitter *emitter = from->emitter;
  const int pair = word_pair(from, element, true);
  const int low = with(emitter, pair, MCI_OP_BITAND, UINT32_MAX);
  const int high = with(emitter, with(emitter, pair, MCI_OP_SHR, 32), MCI_OP_SHL, 21);
  const int bits = mci_emit_cast(emitter, mci_op2(emitter, MCI_OP_BITXOR, low, high), MC_I64);
  return unit_interval(emitter, bits, MC_F64, 53);
}

static int uniform(const source *from, int element, bool wide) {
  if (wide) return wide_uniform(from, element);
  mci_emitter *emitter = from->emitter;
  const int pair = word_pair(from, element, false), high = with(emitter, pair, MCI_OP_SHR, 32);
  return narrow_uniform(emitter, mci_select(emitter, is_odd(emitter, element), high, pair));
}

/* Box-Muller: uniforms 2j and 2j + 1 give a radius and an angle, and the two normals are the sine
 * and the cosine. */
static mci_pair normals(const source *from, int element, bool wide, double variance) {
  mci_emitter *emitter = from->emitter;
  int first, second;
  if (wide) {
    const int odd = with(emitter, element, MCI_OP_BITOR, 1);
    first = wide_uniform(from, with(emitter, odd, MCI_OP_BITXOR, 1));
    second = wide_uniform(from, odd);
  } else {
    const int pair = word_pair(from, element, false);
    first = narrow_uniform(emitter, pair);
    second = narrow_uniform(emitter, with(emitter, pair, MCI_OP_SHR, 32));
  }
  const int radius =
      mci_op1(emitter, MCI_OP_SQRT,
              with(emitter, mci_op1(emitter, MCI_OP_LOG, first), MCI_OP_MUL, -2 * variance));
  const int angle = with(emitter, second, MCI_OP_MUL, 2 * M_PI);
  const int cosine = mci_op1(emitter, MCI_OP_COS, angle),
            sine = mci_op1(emitter, MCI_OP_SIN, angle);
  return (mci_pair){mci_op2(emitter, MCI_OP_MUL, radius, sine),
                    mci_op2(emitter, MCI_OP_MUL, radius, cosine)};
}

static int normal(const source *from, int element, bool wide) {
  const mci_pair both = normals(from, element, wide, 1);
  return mci_select(from->emitter, is_odd(from->emitter, element), both.imag, both.real);
}

static int low_half(mci_emitter *emitter, int a) {
  return with(emitter, a, MCI_OP_BITAND, UINT32_MAX);
}
static int high_half(mci_emitter *emitter, int a) { return with(emitter, a, MCI_OP_SHR, 32); }

static int multiply_add(mci_emitter *emitter, int a, int b, int c) {
  return mci_op2(emitter, MCI_OP_ADD, mci_op2(emitter, MCI_OP_MUL, a, b), c);
}

/* The whole part of a random fraction times the size of the range, by long multiplication in digits
 * of 32 bits. The fraction has at least twice the dtype's bits, so nothing need be rejected. */
static int integer(const source *from, int element, int draws) {
  mci_emitter *emitter = from->emitter;
  const int reach = word(from, MCI_RANDOM_HIGH, MC_U64), zero = mci_like(emitter, reach, 0);
  const int size_low = with(emitter, low_half(emitter, reach), MCI_OP_ADD, 1);
  int digits[4], product[5], carry = zero;
  for (int i = 0; i < 2 * draws; i++) {
    const int pair = word_pair(from, i < 2 ? element : with(emitter, element, MCI_OP_ADD, 1), true);
    digits[i] = (i % 2 ? high_half : low_half)(emitter, pair);
    const int sum = multiply_add(emitter, digits[i], size_low, carry);
    product[i] = low_half(emitter, sum);
    carry = high_half(emitter, sum);
  }
  int whole = product[4] = carry;
  for (int i = 0; draws == 2 && i < 4; i++) {
    whole = multiply_add(
        emitter, digits[i], high_half(emitter, reach),
        mci_op2(emitter, MCI_OP_ADD, product[i + 1], i ? high_half(emitter, whole) : zero));
  }
  return mci_op2(emitter, MCI_OP_ADD, whole, word(from, MCI_RANDOM_LOW, MC_U64));
}

mci_pair mci_emit_random(mci_emitter *emitter, const mci_node *node, int first_word, int index) {
  const source from = {emitter, first_word};
  const mc_dtype dtype = mci_working_dtype(node->dtype);
  const int draws = mci_draws_per_element(node), first = word(&from, MCI_RANDOM_FIRST, MC_U64);
  int element = mci_emit_cast(emitter, index, MC_U64);
  if (draws == 2) element = with(emitter, element, MCI_OP_SHL, 1);
  element = mci_op2(emitter, MCI_OP_ADD, element, first);
  if (node->op == MCI_INTEGERS)
    return mci_single(mci_emit_cast(emitter, integer(&from, element, draws), dtype));
  if (mci_is_complex(dtype)) return normals(&from, element, dtype == MC_C128, 0.5);
  int value = (node->op == MCI_NORMAL ? normal : uniform)(&from, element, dtype == MC_F64);
  if (node->flags & MCI_RANGED || (node->op == MCI_UNIFORM && dtype != node->dtype)) {
    const int low = word(&from, MCI_RANDOM_LOW, dtype), high = word(&from, MCI_RANDOM_HIGH, dtype);
    const int scaled = mci_op2(emitter, MCI_OP_MUL, value, mci_op2(emitter, MCI_OP_SUB, high, low));
    /* Rounding must not take it out of (low, high]. */
    value = mci_op2(emitter, MCI_OP_MINIMUM, mci_op2(emitter, MCI_OP_ADD, low, scaled), high);
    value = mci_op2(emitter, MCI_OP_MAXIMUM, value, word(&from, MCI_RANDOM_LEAST, dtype));
  }
  return mci_single(mci_emit_cast(emitter, value, node->dtype));
}

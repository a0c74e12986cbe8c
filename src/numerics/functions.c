/* Elementwise functions that are composed of the op table's rows. A formula's template stands for
 * them as for those, so they look at no shape, and at no value that formula/template.h does not. */
#include <float.h>

#include "formula/compose.h"

/* Halves are worked on in f32, so that the result is rounded to one only once. */
static mci_node *widened(mci_node *a) {
  return a && mci_is_half(a->dtype) ? mci_cast(a, MC_F32) : a;
}

static mci_node *narrowed(mci_node *a, mc_dtype dtype) {
  return mci_is_half(dtype) ? mci_cast(a, dtype) : a;
}

/* Integers become f64, as they do in NumPy's sinc. */
static mci_node *working_value(mci_node *a) {
  return mci_is_inexact(a->dtype) ? widened(a) : MCI_FORMULA(a * 1.0, a);
}

static mci_node *build_abs2(const mci_arguments *call) {
  mci_node *a = call->operands[0];
  if (!mci_is_complex(a->dtype)) return mci_binary(MCI_OP_MUL, a, a);
  return MCI_FORMULA(real(a) * real(a) + imag(a) * imag(a), a);
}

static mci_node *build_angle(const mci_arguments *call) {
  mci_node *a = call->operands[0];
  return MCI_FORMULA(atan2(imag(a), real(a)), a);
}

static mci_node *build_expj(const mci_arguments *call) {
  mci_node *a = call->operands[0];
  if (mci_is_complex(a->dtype)) return MCI_FORMULA(exp(complex(-imag(a), real(a))), a);
  if (!(a->flags & MCI_WEAK)) a = mci_cast(a, mci_real_dtype(mci_promote(a->dtype, MC_C64)));
  return MCI_FORMULA(complex(cos(a), sin(a)), a);
}

/* Whole periods are taken off before pi is rounded in, so the zeros are exact and far lobes keep
 * their digits. */
static mci_node *build_sinc(const mci_arguments *call) {
  mci_node *x = working_value(call->operands[0]);
  mci_node *periods = MCI_FORMULA(2 * rint(real(x) * 0.5), x);
  mci_node *rest = MCI_FORMULA(x - periods, x, periods);
  mci_node *small =
      MCI_FORMULA(abs(real(rest)) > 0.5 ? copysign(1, real(rest)) - rest : rest, rest);
  return narrowed(MCI_FORMULA(x == 0 ? 1 : sin(M_PI * small) / (M_PI * x), x, small),
                                               call->operands[0]->dtype);
}

/* This exponential cannot overflow. */
static mci_node *build_sigmoid(const mci_arguments *call) {
  mci_node *x = working_value(call->operands[0]);
  mci_node *left = MCI_FORMULA(real(x) < 0, x), *small = MCI_FORMULA(exp(left ? x : -x), left, x);
  return narrowed(MCI_FORMULA((left ? small : 1) / (1 + small), left, small),
                               call->operands[0]->dtype);
}

/* An integer tensor is not clipped at a C integer beyond that end of its dtype. */
static bool is_no_bound(const mci_node *a, const mci_node *bound, bool lower) {
  return mci_is_integer(a->dtype) && !(a->flags & MCI_WEAK) && bound->kind == MCI_SCALAR &&
         bound->flags & MCI_WEAK && mci_is_integer(bound->dtype) &&
         !mci_fits(bound->scalar, a->dtype) &&
         lower == (bound->dtype == MC_I64 && bound->scalar.integer < 0);
}

static mci_node *build_clip(const mci_arguments *call) {
  mci_node *a = call->operands[0], *low = call->operands[1], *high = call->operands[2];
  if (!(a->flags & MCI_WEAK)) a = mci_cast(a, mci_common_dtype(call->operands, 3));
  if (a && !is_no_bound(a, low, true)) a = mci_binary(MCI_OP_MAXIMUM, a, low);
  return a && !is_no_bound(a, high, false) ? mci_binary(MCI_OP_MINIMUM, a, high) : a;
}

typedef enum { QUOTIENT, REST } division_result;

/* Where C's rest has the wrong sign, the quotient is one less. */
static mci_node *rounds_up(mci_node *rest, mci_node *b) {
  return MCI_FORMULA(rest != 0 && (rest < 0) != (b < 0), rest, b);
}

static mci_node *divide_integers(mci_node *a, mci_node *b, division_result wanted) {
  mci_node *rest = mci_binary(MCI_OP_REM, a, b);
  if (!rest) return NULL;
  if (!mci_is_signed(rest->dtype)) return wanted == REST ? rest : mci_binary(MCI_OP_DIV, a, b);
  mci_node *up = rounds_up(rest, b);
  return wanted == REST               ? MCI_FORMULA(up ? rest + b : rest, up, rest, b)
                                      : MCI_FORMULA(a / b - up, a, b, up);
}

/* The quotient comes from the exact rest, since a / b may round up to a whole number. */
static mci_node *divide_floats(mci_node *a, mci_node *b, division_result wanted) {
  mci_node *rest = mci_binary(MCI_OP_REM, a, b), *up = rounds_up(rest, b);
  if (wanted == REST) return MCI_FORMULA(up ? rest + b : copysign(rest, b), up, rest, b);
  mci_node *near = MCI_FORMULA((a - rest) / b - up, a, rest, b, up);
  mci_node *below = mci_unary(MCI_OP_FLOOR, near);
  return MCI_FORMULA(b == 0 ? a / b : copysign(below + (near - below > 0.5), a / b), a, b, near,
                     below);
}

static mci_node *build_division(const mci_arguments *call) {
  mci_node *a = call->operands[0], *b = call->operands[1];
  const division_result wanted = (division_result)call->builder->variant;
  const mc_dtype dtype = mci_common_dtype(call->operands, 2);
  if (!mci_is_float(dtype)) return divide_integers(a, b, wanted);
  if (!(a->flags & b->flags & MCI_WEAK)) {
    a = widened(mci_cast(a, dtype));
    b = widened(mci_cast(b, dtype));
  }
  return narrowed(divide_floats(a, b, wanted), dtype);
}

static mci_node *replace_specials(mci_node *x, const mci_options *options) {
  if (!x) return NULL;
  static const double greatest[MCI_DTYPE_COUNT] = {
      [MC_F16] = 0x1.ffcp15, [MC_BF16] = 0x1.fep127, [MC_F32] = FLT_MAX, [MC_F64] = DBL_MAX};
  const double unknown = mci_real_option(options, MC_OPT_NAN_VALUE, 0),
               high = mci_real_option(options, MC_OPT_POSINF, greatest[x->dtype]),
               low = mci_real_option(options, MC_OPT_NEGINF, -greatest[x->dtype]);
  return MCI_FORMULA(isnan(x) ? unknown : x == -INFINITY ? low : (x == INFINITY ? high : x), x,
                     unknown, low, high);
}

static mci_node *build_nan_to_num(const mci_arguments *call) {
  mci_node *a = call->operands[0];
  if (!mci_is_complex(a->dtype))
    return mci_is_float(a->dtype) ? replace_specials(a, &call->options) : a;
  mci_node *real = replace_specials(mci_unary(MCI_OP_REAL, a), &call->options);
  return mci_complex(real, replace_specials(mci_unary(MCI_OP_IMAG, a), &call->options));
}

const mci_builder mci_function_builders[] = {
    {.name = "mc_abs2", build_abs2, .operand_count = 1},
    {.name = "mc_angle", build_angle, .operand_count = 1},
    {.name = "mc_expj", build_expj, .operand_count = 1},
    {.name = "mc_sinc", build_sinc, .operand_count = 1},
    {.name = "mc_sigmoid", build_sigmoid, .operand_count = 1},
    {.name = "mc_clip", build_clip, .operand_count = 3},
    {.name = "mc_floordiv", build_division, QUOTIENT, .operand_count = 2},
    {.name = "mc_mod", build_division, REST, .operand_count = 2},
    {.name = "mc_nan_to_num",
     build_nan_to_num,
     .operand_count = 1,
     .signature = {.options = MCI_TAKES(NAN_VALUE) | MCI_TAKES(POSINF) | MCI_TAKES(NEGINF)}},
    {0}};

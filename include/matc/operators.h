/* Elementwise operators. Operands broadcast and promote as in NumPy, and any may be a C scalar. */
#ifndef MATC_OPERATORS_H
#define MATC_OPERATORS_H

#include "keywords.h"

/* Arithmetic. On integers, div and rem truncate as in C, overflow wraps and x / 0 is 0. */
#define mc_add(a, b) MCI_APPLY("add", a, b)
#define mc_sub(a, b) MCI_APPLY("sub", a, b)
#define mc_mul(a, b) MCI_APPLY("mul", a, b)
#define mc_div(a, b) MCI_APPLY("div", a, b)
#define mc_rem(a, b) MCI_APPLY("rem", a, b)
#define mc_neg(a) MCI_APPLY("neg", a)
#define mc_abs(a) MCI_APPLY("abs", a)
/* -1, 0, 1 or NaN; a / |a| for a complex number. */
#define mc_sign(a) MCI_APPLY("sign", a)

/* NumPy's // and %: the quotient is rounded down, so the rest has the sign of b. */
#define mc_floordiv(a, b) MCI_APPLY("floordiv", a, b)
#define mc_mod(a, b) MCI_APPLY("mod", a, b)

/* These two give NaN if either operand is NaN; mc_fmin and mc_fmax give the other operand. */
#define mc_minimum(a, b) MCI_APPLY("minimum", a, b)
#define mc_maximum(a, b) MCI_APPLY("maximum", a, b)
/* mc_minimum(mc_maximum(a, low), high). */
#define mc_clip(a, low, high) MCI_APPLY("clip", a, low, high)

/* mc_nan_to_num(a, options...) replaces NaN and the infinities, in each part of a complex number.
 * Options: MC_NAN_VALUE (0), MC_POSINF and MC_NEGINF (the dtype's extreme finite values). */
#define mc_nan_to_num(...) MCI_APPLY_TO("nan_to_num", __VA_ARGS__, MC_NO_OPTION)

/* Comparisons and logic, which give MC_BOOL. */
#define mc_lt(a, b) MCI_APPLY("lt", a, b)
#define mc_le(a, b) MCI_APPLY("le", a, b)
#define mc_gt(a, b) MCI_APPLY("gt", a, b)
#define mc_ge(a, b) MCI_APPLY("ge", a, b)
#define mc_eq(a, b) MCI_APPLY("eq", a, b)
#define mc_ne(a, b) MCI_APPLY("ne", a, b)
#define mc_and(a, b) MCI_APPLY("and", a, b)
#define mc_or(a, b) MCI_APPLY("or", a, b)
#define mc_not(a) MCI_APPLY("not", a)

/* mc_isclose(a, b, options...): |a - b| <= atol + rtol * |b|.
 * Options: MC_RTOL (1e-5), MC_ATOL (1e-8), MC_EQUAL_NAN. */
#define mc_isclose(...) MCI_ISCLOSE(__VA_ARGS__, MC_NO_OPTION)
#define MCI_ISCLOSE(a, b, ...) MCI_BUILD("isclose", MCI_OPERANDS(a, b), MCI_OPTIONS(__VA_ARGS__))

/* Bits. A shift by a negative count, or by the type's width or more, gives 0 or -1. */
#define mc_bitand(a, b) MCI_APPLY("bitand", a, b)
#define mc_bitor(a, b) MCI_APPLY("bitor", a, b)
#define mc_bitxor(a, b) MCI_APPLY("bitxor", a, b)
#define mc_shl(a, b) MCI_APPLY("shl", a, b)
#define mc_shr(a, b) MCI_APPLY("shr", a, b)
#define mc_bitnot(a) MCI_APPLY("bitnot", a)

#define mc_where(condition, a, b) MCI_APPLY("where", condition, a, b)
/* Converts as C does, but float to integer saturates, with NaN as 0. */
#define mc_cast(e, dtype) MCI_APPLY_TO("cast", e, MCI_DTYPE(dtype))

/* Complex numbers. */
#define mc_real(a) MCI_APPLY("real", a)
#define mc_imag(a) MCI_APPLY("imag", a)
#define mc_conj(a) MCI_APPLY("conj", a)
#define mc_complex(real, imag) MCI_APPLY("complex", real, imag)
/* In radians, from -pi to pi. */
#define mc_angle(a) MCI_APPLY("angle", a)
/* |a|^2, which is real. */
#define mc_abs2(a) MCI_APPLY("abs2", a)
/* exp(1j * a). */
#define mc_expj(a) MCI_APPLY("expj", a)

/* The functions of <math.h>, with C's meanings. */
#define mc_fabs(a) MCI_APPLY("fabs", a)
#define mc_sqrt(a) MCI_APPLY("sqrt", a)
#define mc_cbrt(a) MCI_APPLY("cbrt", a)
#define mc_exp(a) MCI_APPLY("exp", a)
#define mc_exp2(a) MCI_APPLY("exp2", a)
#define mc_expm1(a) MCI_APPLY("expm1", a)
#define mc_log(a) MCI_APPLY("log", a)
#define mc_log2(a) MCI_APPLY("log2", a)
#define mc_log10(a) MCI_APPLY("log10", a)
#define mc_log1p(a) MCI_APPLY("log1p", a)
#define mc_sin(a) MCI_APPLY("sin", a)
#define mc_cos(a) MCI_APPLY("cos", a)
#define mc_tan(a) MCI_APPLY("tan", a)
#define mc_asin(a) MCI_APPLY("asin", a)
#define mc_acos(a) MCI_APPLY("acos", a)
#define mc_atan(a) MCI_APPLY("atan", a)
#define mc_sinh(a) MCI_APPLY("sinh", a)
#define mc_cosh(a) MCI_APPLY("cosh", a)
#define mc_tanh(a) MCI_APPLY("tanh", a)
#define mc_asinh(a) MCI_APPLY("asinh", a)
#define mc_acosh(a) MCI_APPLY("acosh", a)
#define mc_atanh(a) MCI_APPLY("atanh", a)
#define mc_erf(a) MCI_APPLY("erf", a)
#define mc_erfc(a) MCI_APPLY("erfc", a)
#define mc_tgamma(a) MCI_APPLY("tgamma", a)
#define mc_lgamma(a) MCI_APPLY("lgamma", a)
#define mc_floor(a) MCI_APPLY("floor", a)
#define mc_ceil(a) MCI_APPLY("ceil", a)
#define mc_trunc(a) MCI_APPLY("trunc", a)
#define mc_round(a) MCI_APPLY("round", a)
#define mc_rint(a) MCI_APPLY("rint", a)
#define mc_nearbyint(a) MCI_APPLY("nearbyint", a)
#define mc_isnan(a) MCI_APPLY("isnan", a)
#define mc_isinf(a) MCI_APPLY("isinf", a)
#define mc_isfinite(a) MCI_APPLY("isfinite", a)
#define mc_signbit(a) MCI_APPLY("signbit", a)
#define mc_pow(a, b) MCI_APPLY("pow", a, b)
#define mc_atan2(a, b) MCI_APPLY("atan2", a, b)
#define mc_hypot(a, b) MCI_APPLY("hypot", a, b)
#define mc_fmod(a, b) MCI_APPLY("fmod", a, b)
#define mc_remainder(a, b) MCI_APPLY("remainder", a, b)
#define mc_fmin(a, b) MCI_APPLY("fmin", a, b)
#define mc_fmax(a, b) MCI_APPLY("fmax", a, b)
#define mc_fdim(a, b) MCI_APPLY("fdim", a, b)
#define mc_copysign(a, b) MCI_APPLY("copysign", a, b)
#define mc_fma(a, b, c) MCI_APPLY("fma", a, b, c)

/* The standard normal distribution function. */
#define mc_normcdf(a) MCI_APPLY("normcdf", a)
/* sin(pi a) / (pi a), and 1 at 0. */
#define mc_sinc(a) MCI_APPLY("sinc", a)
/* 1 / (1 + exp(-a)). */
#define mc_sigmoid(a) MCI_APPLY("sigmoid", a)

#endif

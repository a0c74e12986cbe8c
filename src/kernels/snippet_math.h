/* <math.h> for snippets. C and CUDA's C++ differ on what sin(x) means for a float, so both get one
 * rule: a function works in float if the sum of its arguments is a float, and otherwise in double.
 */
#ifndef MATC_KERNELS_SNIPPET_MATH_H
#define MATC_KERNELS_SNIPPET_MATH_H

#include "kernels/host/snippet_exponentials.h"

#ifdef __cplusplus
float mci_working_type(float);
template <class Other>
double mci_working_type(Other);
#define MCI_WORKING(sum) decltype(mci_working_type(sum))
#define MCI_EITHER(sum, type, narrow, wide) ((type)(sizeof(MCI_WORKING(sum)) == 4 ? narrow : wide))
#define MCI_DOUBLE(name) name
#define MCI_OWN(name) name
#define MCI_WIDE(name, x) name(x)

#else
#define MCI_EITHER(sum, type, narrow, wide) \
  __builtin_choose_expr(_Generic(sum, float : 1, default : 0), narrow, wide)
#define MCI_DOUBLE(name) __builtin_##name
#define MCI_OWN(name) mci_##name
#define MCI_WIDE(name, x) mci_##name(x, 0)

/* The compiler would call libm for these, lane by lane. */
static inline float mci_fminf(float a, float b) { return a < b || b != b ? a : b; }
static inline float mci_fmaxf(float a, float b) { return a > b || b != b ? a : b; }
static inline double mci_fmin(double a, double b) { return a < b || b != b ? a : b; }
static inline double mci_fmax(double a, double b) { return a > b || b != b ? a : b; }
#define fminf mci_fminf
#define fmaxf mci_fmaxf
#define expf(x) ((float)mci_exp((float)(x), 1))
#define expm1f(x) ((float)mci_expm1((float)(x), 1))
#define tanhf(x) ((float)mci_tanh((float)(x), 1))
#define logf(x) ((float)mci_log((float)(x), 1))
#define log1pf(x) ((float)mci_log1p((float)(x), 1))

#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
#define signbit(x) (__builtin_signbit(x) != 0)
#define modf __builtin_modf
#define sinf __builtin_sinf
#define cosf __builtin_cosf
#define tanf __builtin_tanf
#define asinf __builtin_asinf
#define acosf __builtin_acosf
#define atanf __builtin_atanf
#define sinhf __builtin_sinhf
#define coshf __builtin_coshf
#define asinhf __builtin_asinhf
#define acoshf __builtin_acoshf
#define atanhf __builtin_atanhf
#define exp2f __builtin_exp2f
#define log2f __builtin_log2f
#define log10f __builtin_log10f
#define logbf __builtin_logbf
#define sqrtf __builtin_sqrtf
#define cbrtf __builtin_cbrtf
#define erff __builtin_erff
#define erfcf __builtin_erfcf
#define lgammaf __builtin_lgammaf
#define tgammaf __builtin_tgammaf
#define fabsf __builtin_fabsf
#define ceilf __builtin_ceilf
#define floorf __builtin_floorf
#define truncf __builtin_truncf
#define roundf __builtin_roundf
#define rintf __builtin_rintf
#define nearbyintf __builtin_nearbyintf
#define powf __builtin_powf
#define atan2f __builtin_atan2f
#define hypotf __builtin_hypotf
#define fmodf __builtin_fmodf
#define remainderf __builtin_remainderf
#define fdimf __builtin_fdimf
#define copysignf __builtin_copysignf
#define nextafterf __builtin_nextafterf
#define ilogbf __builtin_ilogbf
#define lrintf __builtin_lrintf
#define llrintf __builtin_llrintf
#define lroundf __builtin_lroundf
#define llroundf __builtin_llroundf
#define fmaf __builtin_fmaf
#define ldexpf __builtin_ldexpf
#define scalbnf __builtin_scalbnf
#define frexpf __builtin_frexpf
#define modff __builtin_modff
#define remquof __builtin_remquof
#endif

#define MCI_MATH(name, sum, narrow, wide) \
  MCI_EITHER(sum, MCI_WORKING(sum), name##f narrow, MCI_DOUBLE(name) wide)
#define MCI_UNARY(name, x) MCI_MATH(name, x, (x), ((double)(x)))
#define MCI_BINARY(name, x, y) MCI_MATH(name, (x) + (y), (x, y), ((double)(x), (double)(y)))
#define MCI_OWN_UNARY(name, x) \
  MCI_EITHER(x, MCI_WORKING(x), name##f(x), MCI_WIDE(name, (double)(x)))
#define MCI_OWN_BINARY(name, x, y)                             \
  MCI_EITHER((x) + (y), MCI_WORKING((x) + (y)), name##f(x, y), \
             MCI_OWN(name)((double)(x), (double)(y)))
#define MCI_FIRST(name, x, other) MCI_MATH(name, x, (x, other), ((double)(x), other))

#define sin(x) MCI_UNARY(sin, x)
#define cos(x) MCI_UNARY(cos, x)
#define tan(x) MCI_UNARY(tan, x)
#define asin(x) MCI_UNARY(asin, x)
#define acos(x) MCI_UNARY(acos, x)
#define atan(x) MCI_UNARY(atan, x)
#define sinh(x) MCI_UNARY(sinh, x)
#define cosh(x) MCI_UNARY(cosh, x)
#define tanh(x) MCI_OWN_UNARY(tanh, x)
#define asinh(x) MCI_UNARY(asinh, x)
#define acosh(x) MCI_UNARY(acosh, x)
#define atanh(x) MCI_UNARY(atanh, x)
#define exp(x) MCI_OWN_UNARY(exp, x)
#define exp2(x) MCI_UNARY(exp2, x)
#define expm1(x) MCI_OWN_UNARY(expm1, x)
#define log(x) MCI_OWN_UNARY(log, x)
#define log2(x) MCI_UNARY(log2, x)
#define log10(x) MCI_UNARY(log10, x)
#define log1p(x) MCI_OWN_UNARY(log1p, x)
#define logb(x) MCI_UNARY(logb, x)
#define sqrt(x) MCI_UNARY(sqrt, x)
#define cbrt(x) MCI_UNARY(cbrt, x)
#define erf(x) MCI_UNARY(erf, x)
#define erfc(x) MCI_UNARY(erfc, x)
#define lgamma(x) MCI_UNARY(lgamma, x)
#define tgamma(x) MCI_UNARY(tgamma, x)
#define fabs(x) MCI_UNARY(fabs, x)
#define ceil(x) MCI_UNARY(ceil, x)
#define floor(x) MCI_UNARY(floor, x)
#define trunc(x) MCI_UNARY(trunc, x)
#define round(x) MCI_UNARY(round, x)
#define rint(x) MCI_UNARY(rint, x)
#define nearbyint(x) MCI_UNARY(nearbyint, x)
#define pow(x, y) MCI_BINARY(pow, x, y)
#define atan2(x, y) MCI_BINARY(atan2, x, y)
#define hypot(x, y) MCI_BINARY(hypot, x, y)
#define fmod(x, y) MCI_BINARY(fmod, x, y)
#define remainder(x, y) MCI_BINARY(remainder, x, y)
#define fmin(x, y) MCI_OWN_BINARY(fmin, x, y)
#define fmax(x, y) MCI_OWN_BINARY(fmax, x, y)
#define fdim(x, y) MCI_BINARY(fdim, x, y)
#define copysign(x, y) MCI_BINARY(copysign, x, y)
#define nextafter(x, y) MCI_BINARY(nextafter, x, y)
#define ldexp(x, exponent) MCI_FIRST(ldexp, x, exponent)
#define scalbn(x, exponent) MCI_FIRST(scalbn, x, exponent)
#define frexp(x, exponent) MCI_FIRST(frexp, x, exponent)
#define fma(x, y, z) \
  MCI_MATH(fma, (x) + (y) + (z), (x, y, z), ((double)(x), (double)(y), (double)(z)))
#define remquo(x, y, quotient) \
  MCI_MATH(remquo, (x) + (y), (x, y, quotient), ((double)(x), (double)(y), quotient))
#define ilogb(x) MCI_DOUBLE(ilogb)((double)(x))
#define lrint(x) MCI_DOUBLE(lrint)((double)(x))
#define llrint(x) MCI_DOUBLE(llrint)((double)(x))
#define lround(x) MCI_DOUBLE(lround)((double)(x))
#define llround(x) MCI_DOUBLE(llround)((double)(x))

/* NVRTC has no built-in functions for these. */
#define INFINITY (1.0F / 0.0F)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define NAN (0.0F / 0.0F)
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

#endif

/* Multiply-add and polynomials, for use inside math functions.
 *
 * Every approximation in this folder is a near-minimax fit, made in 70-digit arithmetic by least
 * squares on 90 Chebyshev nodes with Lawson's reweighting. The weight is such that the error
 * minimised, and quoted beside each fit, is the relative error that it causes in the function. */
#ifndef MATC_KERNELS_HOST_MATH_POLYNOMIAL_H
#define MATC_KERNELS_HOST_MATH_POLYNOMIAL_H

#include "kernels/host/math/fma.h"

/* a * b + c, where b and c may be scalars. Without the instruction it rounds twice. */
#if MC_HAS_FMA
#define MULADD_F32(a, b, c) fma_f32(a, (b) - (vf32){0}, (c) - (vf32){0})
#define MULADD_F64(a, b, c) fma_f64(a, (b) - (vf64){0}, (c) - (vf64){0})
#else
#define MULADD_F32(a, b, c) ((a) * (b) + (c))
#define MULADD_F64(a, b, c) ((a) * (b) + (c))
#endif

/* terms[0] + terms[1] x + ..., for an array of up to 12 terms. Horner's rule runs on pairs of
 * terms, which halves the chain of dependent instructions. */
#define POLYNOMIAL_F32(x, terms) POLYNOMIAL(vf32, MULADD_F32, x, terms)
#define POLYNOMIAL_F64(x, terms) POLYNOMIAL(vf64, MULADD_F64, x, terms)

/* The steps are written out, and their conditions constant, so that the parser drops the unused
 * ones. That compiles much faster than a loop which has to be inlined and unrolled. */
#define POLYNOMIAL(vector, muladd, x, terms)                                 \
  ({                                                                         \
    enum { last_ = sizeof(terms) / sizeof((terms)[0]) - 1 };                 \
    const vector x_ = (x), square_ = x_ * x_;                                \
    vector sum_ = last_ % 2 ? muladd(x_, (terms)[last_], (terms)[last_ - 1]) \
                            : SPLAT(vector, (terms)[last_]);                 \
    POLYNOMIAL_STEP(muladd, terms, 8);                                       \
    POLYNOMIAL_STEP(muladd, terms, 6);                                       \
    POLYNOMIAL_STEP(muladd, terms, 4);                                       \
    POLYNOMIAL_STEP(muladd, terms, 2);                                       \
    POLYNOMIAL_STEP(muladd, terms, 0);                                       \
    sum_;                                                                    \
  })
#define POLYNOMIAL_STEP(muladd, terms, k) \
  sum_ = (k) + 1 < last_ ? muladd(sum_, square_, muladd(x_, (terms)[(k) + 1], (terms)[k])) : sum_

#endif

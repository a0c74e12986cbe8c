/* NumPy's order of numbers, for both executors. NaNs come last and are equal, as are the zeros. */
#ifndef MATC_KERNELS_ORDER_H
#define MATC_KERNELS_ORDER_H

#include "kernels/scalar.h"

#define REAL_PRECEDES(a, b) ((a) < (b) || ((b) != (b) && (a) == (a)))

/* Complex numbers go by which parts are NaN, then by real part, then by imaginary part. */
#define NAN_PARTS(real, imag) (2 * ((real) != (real)) + ((imag) != (imag)))
#define COMPLEX_PRECEDES(a_real, a_imag, b_real, b_imag)       \
  (NAN_PARTS(a_real, a_imag) != NAN_PARTS(b_real, b_imag)      \
       ? NAN_PARTS(a_real, a_imag) < NAN_PARTS(b_real, b_imag) \
       : (a_real) < (b_real) || (!((b_real) < (a_real)) && (a_imag) < (b_imag)))

#endif

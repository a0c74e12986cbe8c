#ifndef MATC_KERNELS_HOST_MATH_MINIMUM_H
#define MATC_KERNELS_HOST_MATH_MINIMUM_H

#include "kernels/host/math/limit.h"

/* The bound gives b unless a is less, so only a NaN in a is left to look for. */
HELPER vf32 minimum_f32(vf32 a, vf32 b) { return PICK(a != a, a, AT_MOST_F32(b, a)); }
HELPER vf64 minimum_f64(vf64 a, vf64 b) { return PICK(a != a, a, AT_MOST_F64(b, a)); }

#endif

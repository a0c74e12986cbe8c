/* The element of a sort or a search. PART is its type or that of its PARTS parts. */
#ifndef MATC_KERNELS_CUDA_ORDERED_H
#define MATC_KERNELS_CUDA_ORDERED_H

#include "kernels/order.h"

struct element {
  PART part[PARTS];
};

HELPER bool precedes(element a, element b) {
#if PARTS == 2
  return COMPLEX_PRECEDES(a.part[0], a.part[1], b.part[0], b.part[1]);
#else
  return REAL_PRECEDES(a.part[0], b.part[0]);
#endif
}

#endif

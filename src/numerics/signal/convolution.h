/* Convolution, for composing other builders. */
#ifndef MATC_NUMERICS_SIGNAL_CONVOLUTION_H
#define MATC_NUMERICS_SIGNAL_CONVOLUTION_H

#include "expr/node.h"

typedef enum { MCI_BY_SIZE, MCI_DIRECTLY, MCI_BY_FFT } mci_convolution_method;

/* A box within the full convolution. Only the entries for `axes`, which are bits, count. */
typedef struct {
  uint32_t axes;
  int64_t first[MC_MAX_RANK], count[MC_MAX_RANK];
} mci_convolution_part;

/* The operands have one rank (see mci_lay_along), and their other axes broadcast. The result has
 * their promoted dtype. */
mci_node *mci_convolve_part(mci_node *a, mci_node *b, const mci_convolution_part *part,
                            mci_convolution_method method);

/* `count` elements of the full convolution along one axis, from `first` on. */
static inline mci_node *mci_convolve(mci_node *a, mci_node *b, int axis, int64_t first,
                                     int64_t count, mci_convolution_method method) {
  mci_convolution_part part = {.axes = 1U << axis};
  part.first[axis] = first;
  part.count[axis] = count;
  return mci_convolve_part(a, b, &part, method);
}

#endif

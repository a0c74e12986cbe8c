/* Fourier transforms, for composing other builders. Axes here are already resolved. */
#ifndef MATC_NUMERICS_FFT_H
#define MATC_NUMERICS_FFT_H

#include "expr/node.h"
#include "expr/options.h"

/* Converts the source, and cuts it or pads it with zeros. No kind scales. */
mci_node *mci_fourier(mci_fft_kind kind, mci_node *source, int axis, int64_t length);

/* The dtype in which a signal is transformed: halves widen to f32, and integers to f64. */
static inline mc_dtype mci_signal_dtype(mc_dtype dtype) {
  return mci_is_inexact(dtype) ? mci_working_dtype(dtype) : MC_F64;
}

/* The factor that a call's MC_NORM_ option asks for, in a transform of so many points. */
mc_status mci_norm_factor(const mci_options *options, bool inverse, double points, double *factor);
/* A factor of 1 adds no node, so that a library can write the destination. */
mci_node *mci_scaled(mci_node *values, double factor);

mc_status mci_check_length(int64_t length);

/* As mc_next_fast_len, for a target from 1 to 2^61. */
int64_t mci_fast_length(int64_t target);

#endif

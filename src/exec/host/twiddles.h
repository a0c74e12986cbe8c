/* The roots of unity that join short transforms into a long one. Each is the product of a coarse
 * and a fine factor, as in FFTW's own plans, which keeps the tables far smaller than the signal. */
#ifndef MATC_EXEC_HOST_TWIDDLES_H
#define MATC_EXEC_HOST_TWIDDLES_H

#include "jit/target.h"

/* Element k of row r is exp(2 pi i r k / period), where the period has the transform's sign. */
typedef struct {
  mc_dtype precision;
  int64_t count; /* elements in a row */
  char *table;   /* to free */
} mci_twiddles;

/* For rows `first` up to `end`, which are then numbered from 0. */
mc_status mci_make_twiddles(mc_dtype precision, int64_t first, int64_t end, int64_t count,
                            int64_t period, mci_twiddles *twiddles);

/* Multiplies a dense row of complex values by a row of the twiddles. */
void mci_apply_twiddles(const mci_twiddles *twiddles, int64_t row, void *values);

/* A real signal of even length is transformed as a complex one of half the length. These turn that
 * transform into the half spectrum in place, and back. They take terms k and length/2 - k together,
 * for k from `begin` up to `end` of the roots' count. */
mc_status mci_make_real_roots(const mci_fft *fft, mci_twiddles *roots);
void mci_convert_real_spectrum(const mci_fft *fft, const mci_twiddles *roots, void *spectrum,
                               int64_t begin, int64_t end);

#endif

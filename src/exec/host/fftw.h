/* FFTW's two precisions and three kinds of transform behind one interface, for any thread. */
#ifndef MATC_EXEC_HOST_FFTW_H
#define MATC_EXEC_HOST_FFTW_H

#include "jit/target.h"

/* A plan may be run only on addresses with the remainders, by this, for which it was made. */
enum { MCI_FFTW_ALIGNMENT = 16, MCI_ANY_REMAINDER = -1 };

typedef struct {
  int input, output; /* Both may be MCI_ANY_REMAINDER, which costs FFTW its vector code. */
} mci_remainders;

/* A plan for `rows` transforms along the last batch axis, or NULL. */
void *mci_fftw_plan(const mci_fft *fft, int64_t rows, mci_remainders remainders);
/* Sets the error for a plan that is NULL. */
mc_status mci_fftw_refused(const mci_fft *fft);
void mci_fftw_execute(const mci_fft *fft, void *plan, void *input, void *output);
void mci_fftw_destroy(const mci_fft *fft, void *plan);

#endif

/* Short real rows in f32. FFTW has vector code for a whole batch only if it is complex, so pairs of
 * samples are taken as complex ones, and each row's half spectrum is then worked out in place. */
#ifndef MATC_EXEC_HOST_FFT_PAIRS_H
#define MATC_EXEC_HOST_FFT_PAIRS_H

#include <math.h>

#include "exec/host/processor.h"
#include "jit/target.h"

enum { MCI_LEAST_PAIRED = 32, MCI_MOST_PAIRED = 256, MCI_LEAST_PAIRED_ROWS = 8 };

/* For terms 1 to length/4: each factor's real part twice, and its imaginary part with both signs.
 */
typedef struct {
  float real[MCI_MOST_PAIRED / 2], imaginary[MCI_MOST_PAIRED / 2];
} mci_pair_roots;

#ifdef __x86_64__
#define MCI_WIDE_VECTORS __attribute__((target("avx2")))
#else
#define MCI_WIDE_VECTORS
#endif

/* Where that is quicker, turns the problem into the complex one and fills in the roots. */
static inline bool mci_pair_samples(mci_fft *fft, mci_pair_roots *roots) {
  const int64_t length = fft->length;
  bool suits = fft->kind == MCI_REAL_FORWARD && fft->precision == MC_F32 && fft->aligned &&
               fft->input_stride == 1 && fft->output_stride == 1 && length >= MCI_LEAST_PAIRED &&
               length <= MCI_MOST_PAIRED && (length & (length - 1)) == 0 && fft->batch_rank &&
               fft->batch[fft->batch_rank - 1].size >= MCI_LEAST_PAIRED_ROWS &&
               mci_usable_vector_bytes() >= 32;
  for (int axis = 0; axis < fft->batch_rank; axis++)
    suits &= fft->batch[axis].input_stride % 2 == 0;
  if (!suits) return false;
  fft->kind = MCI_FORWARD;
  fft->length /= 2;
  for (int axis = 0; axis < fft->batch_rank; axis++) fft->batch[axis].input_stride /= 2;
  for (int64_t k = 1; k <= length / 4; k++) {
    const double angle = 2 * M_PI * (double)k / (double)length;
    roots->real[2 * k - 2] = roots->real[2 * k - 1] = (float)(-sin(angle) / 2);
    roots->imaginary[2 * k - 2] = (float)(cos(angle) / 2);
    roots->imaginary[2 * k - 1] = (float)(-cos(angle) / 2);
  }
  return true;
}

/* The sum and difference of a term and its mirror's conjugate are the transforms of the even and
 * the odd samples. A row has `pairs` terms, and room for one more. */
MCI_WIDE_VECTORS static inline void mci_unpair_row(const mci_pair_roots *roots, float *row,
                                                   int64_t pairs) {
  typedef float terms __attribute__((vector_size(32), aligned(4), may_alias));
  const terms conjugate = {1, -1, 1, -1, 1, -1, 1, -1};
  const float evens = row[0], odds = row[1];
  for (int64_t at = 0; at < pairs; at += 8) {
    terms *low = (terms *)(row + 2 + at), *high = (terms *)(row + 2 * pairs - 8 - at);
    const terms a = *low, h = *high;
    const terms b = (terms){h[6], h[7], h[4], h[5], h[2], h[3], h[0], h[1]} * conjugate;
    const terms even = (a + b) * 0.5F, d = a - b;
    const terms odd = d * *(const terms *)(roots->real + at) +
                      (terms){d[1], d[0], d[3], d[2], d[5], d[4], d[7], d[6]} *
                          *(const terms *)(roots->imaginary + at);
    const terms m = (even - odd) * conjugate;
    *high = (terms){m[6], m[7], m[4], m[5], m[2], m[3], m[0], m[1]};
    *low = even + odd;
  }
  row[0] = evens + odds;
  row[2 * pairs] = evens - odds;
  row[1] = row[2 * pairs + 1] = 0;
}

#endif

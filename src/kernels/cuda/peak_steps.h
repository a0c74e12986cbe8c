/* What the kernel of cuda/peaks.h and its launcher agree on. */
#ifndef MATC_KERNELS_CUDA_PEAK_STEPS_H
#define MATC_KERNELS_CUDA_PEAK_STEPS_H

enum { MCI_PEAK_THREADS = 256 };

enum {
  MCI_SUMMARIZE_LEVEL,
  MCI_MEASURE_PEAKS,

  /* Rounds of choosing and dropping settle nearly all the peaks of a noisy signal. A long run of
   * rising or falling peaks is sequential, and one block settles what is left of it. */
  MCI_UNSETTLE_PEAKS,
  MCI_CHOOSE_PEAKS, /* A peak is kept if no higher one near it is unsettled. */
  MCI_DROP_PEAKS,   /* Those near a kept one are settled. */
  MCI_SETTLE_REST
};

#endif

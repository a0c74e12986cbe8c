/* Fourier and cosine transforms. */
#ifndef MATC_FOURIER_H
#define MATC_FOURIER_H

#include "keywords.h"

/* mc_fft(e, options...), along MC_AXIS(k) or else the last axis. MC_N(n) cuts the signal, or pads
 * it with zeros, to length n; in mc_irfft it is the length of the result. The inverses scale by
 * 1/n. */
#define mc_fft(...) MCI_APPLY_TO("fft", __VA_ARGS__, MC_NO_OPTION)
#define mc_ifft(...) MCI_APPLY_TO("ifft", __VA_ARGS__, MC_NO_OPTION)
#define mc_rfft(...) MCI_APPLY_TO("rfft", __VA_ARGS__, MC_NO_OPTION)
#define mc_irfft(...) MCI_APPLY_TO("irfft", __VA_ARGS__, MC_NO_OPTION)

#endif

/* Fourier and cosine transforms. Each takes MC_NORM_BACKWARD (the default: the inverse scales by
 * 1/n), MC_NORM_ORTHO or MC_NORM_FORWARD. */
#ifndef MATC_FOURIER_H
#define MATC_FOURIER_H

#include "keywords.h"

/* mc_fft(e, options...), along MC_AXIS(k) or else the last axis. MC_N(n) cuts the signal, or pads
 * it with zeros, to length n; in mc_irfft it is the length of the result. */
#define mc_fft(...) MCI_APPLY_TO("fft", __VA_ARGS__, MC_NO_OPTION)
#define mc_ifft(...) MCI_APPLY_TO("ifft", __VA_ARGS__, MC_NO_OPTION)
#define mc_rfft(...) MCI_APPLY_TO("rfft", __VA_ARGS__, MC_NO_OPTION)
#define mc_irfft(...) MCI_APPLY_TO("irfft", __VA_ARGS__, MC_NO_OPTION)

/* Over MC_AXES(...), or else the last two axes. MC_SIZES(...) is MC_N for each of them, where -1
 * keeps a size. The real forms halve the axis that is listed last. */
#define mc_fft2(...) MCI_APPLY_TO("fft2", __VA_ARGS__, MC_NO_OPTION)
#define mc_ifft2(...) MCI_APPLY_TO("ifft2", __VA_ARGS__, MC_NO_OPTION)
#define mc_rfft2(...) MCI_APPLY_TO("rfft2", __VA_ARGS__, MC_NO_OPTION)
#define mc_irfft2(...) MCI_APPLY_TO("irfft2", __VA_ARGS__, MC_NO_OPTION)
/* The same, by default over all axes, or over as many of the last as MC_SIZES has. */
#define mc_fftn(...) MCI_APPLY_TO("fftn", __VA_ARGS__, MC_NO_OPTION)
#define mc_ifftn(...) MCI_APPLY_TO("ifftn", __VA_ARGS__, MC_NO_OPTION)
#define mc_rfftn(...) MCI_APPLY_TO("rfftn", __VA_ARGS__, MC_NO_OPTION)
#define mc_irfftn(...) MCI_APPLY_TO("irfftn", __VA_ARGS__, MC_NO_OPTION)

/* mc_fftshift(e, axes...): a view with frequency zero in the middle of those axes, or of all. */
#define mc_fftshift(...) MCI_APPLY_TO("fftshift", __VA_ARGS__, MC_NO_OPTION)
#define mc_ifftshift(...) MCI_APPLY_TO("ifftshift", __VA_ARGS__, MC_NO_OPTION)

/* mc_dct(e, options...): MC_TYPE(1 to 4, by default 2), MC_N(n) and MC_AXIS(k). */
#define mc_dct(...) MCI_APPLY_TO("dct", __VA_ARGS__, MC_NO_OPTION)
#define mc_idct(...) MCI_APPLY_TO("idct", __VA_ARGS__, MC_NO_OPTION)

/* The least length from `target` on with no prime factor above 5; -1 on an error. */
MCI_API int64_t mc_next_fast_len(int64_t target);

#endif

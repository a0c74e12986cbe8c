/* Convolution, resampling and spectra. Each works along MC_AXIS(k), or else the last axis. */
#ifndef MATC_SIGNAL_H
#define MATC_SIGNAL_H

#include "generators.h"
#include "keywords.h"

#define MCI_APPLY_TO_PAIR(name, a, b, ...) \
  MCI_BUILD(name, MCI_OPERANDS(a, b), MCI_OPTIONS(__VA_ARGS__))

/* mc_convolve(a, b, options...): MC_FULL (the default), MC_SAME (as long as a) or MC_VALID; and
 * MC_DIRECT or MC_BY_FFT, which the sizes otherwise decide. A vector lies along the axis, and the
 * other axes broadcast. With MC_AXES(...) it works over several axes at once. */
#define mc_convolve(...) MCI_APPLY_TO_PAIR("convolve", __VA_ARGS__, MC_NO_OPTION)
/* The convolution with b reversed and conjugated. */
#define mc_correlate(...) MCI_APPLY_TO_PAIR("correlate", __VA_ARGS__, MC_NO_OPTION)
/* Over the last two axes. Beyond its edges a is MC_FILL(value), by default 0, or else MC_WRAP,
 * MC_SYMMETRIC, MC_REFLECT or MC_EDGE, as in mc_pad. */
#define mc_convolve2d(...) MCI_APPLY_TO_PAIR("convolve2d", __VA_ARGS__, MC_NO_OPTION)

/* mc_resample(x, num, options...): num samples of a periodic signal, by FFT, and as in SciPy along
 * the first axis by default. MC_WINDOW(w) weighs its spectrum, in the order of mc_fft. */
#define mc_resample(...) MCI_RESAMPLE(__VA_ARGS__, MC_NO_OPTION)
#define MCI_RESAMPLE(x, num, ...) \
  MCI_APPLY_TO("resample", x, MCI_INTEGER(MC_OPT_INTEGER, num), __VA_ARGS__)

/* mc_hilbert(x, options...): the analytic signal of a real one, cut or padded to MC_N(n). */
#define mc_hilbert(...) MCI_APPLY_TO("hilbert", __VA_ARGS__, MC_NO_OPTION)

/* mc_tukey(dtype, n, options...): a window of which the fraction MC_ALPHA(a), by default 0.5, is
 * tapered by a cosine. It is symmetric unless MC_PERIODIC. */
#define mc_tukey(...) MCI_TUKEY(__VA_ARGS__, MC_NO_OPTION)
#define MCI_TUKEY(dtype, n, ...) \
  MCI_GENERATE("tukey", dtype, MCI_INTEGER(MC_OPT_INTEGER, n), __VA_ARGS__)

/* Spectra of a signal's segments. The frequencies f replace its axis, and the times t are a new
 * last axis. The options are MC_FS(rate), MC_WINDOW(w), MC_NPERSEG(n), MC_NOVERLAP(n), MC_NFFT(n),
 * MC_DETREND_NONE, _CONSTANT or _LINEAR, MC_DENSITY or MC_SPECTRUM, and MC_TWOSIDED. */
typedef struct mc_stft_result {
  mc_expr f, t, Zxx;
  mc_expr reserved[3];
} mc_stft_result;

typedef struct mc_spectrogram_result {
  mc_expr f, t, Sxx;
  mc_expr reserved[3];
} mc_spectrogram_result;

typedef struct mc_welch_result {
  mc_expr f, Pxx;
  mc_expr reserved[2];
} mc_welch_result;

/* mc_stft extends each end by half a segment of zeros, or as MC_EDGE, MC_REFLECT, MC_SYMMETRIC or
 * MC_WRAP says, or with MC_VALID not at all. Zeros complete the last segment unless MC_PADDED(0).
 */
#define mc_stft(...) mci_stft_result(MCI_APPLY_TO("stft", __VA_ARGS__, MC_NO_OPTION))
#define mc_spectrogram(...) \
  mci_spectrogram_result(MCI_APPLY_TO("spectrogram", __VA_ARGS__, MC_NO_OPTION))
#define mc_welch(...) mci_welch_result(MCI_APPLY_TO("welch", __VA_ARGS__, MC_NO_OPTION))

static inline mc_stft_result mci_stft_result(mc_expr all) {
  const mc_stft_result result = {mc_result(all, 0), mc_result(all, 1), mc_result(all, 2), {{0}}};
  return result;
}

static inline mc_spectrogram_result mci_spectrogram_result(mc_expr all) {
  const mc_spectrogram_result result = {
      mc_result(all, 0), mc_result(all, 1), mc_result(all, 2), {{0}}};
  return result;
}

static inline mc_welch_result mci_welch_result(mc_expr all) {
  const mc_welch_result result = {mc_result(all, 0), mc_result(all, 1), {{0}}};
  return result;
}

#endif

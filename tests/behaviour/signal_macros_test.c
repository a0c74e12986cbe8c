/* The macros of fourier.h and signal.h. tests/numpy checks their values. */
#include "support/scenario.h"

static bool has_sizes(mc_expr e, int64_t rows, int64_t columns) {
  return mc_rank(e) == 2 && mc_size(e, 0) == rows && mc_size(e, 1) == columns;
}

SCENARIO(Signal, TransformMacrosPassTheirOptions) {
  const mc_expr x = mc_zeros(MC_F32, MC_SHAPE(6, 10));
  CHECK(has_sizes(mc_ifft2(mc_fft2(x, MC_SIZES(8, -1), MC_NORM_ORTHO)), 8, 10));
  CHECK(has_sizes(mc_ifftn(mc_fftn(x, MC_SIZES(12))), 6, 12));
  CHECK(has_sizes(mc_rfft2(x, MC_AXES(1, 0)), 4, 10));
  CHECK(has_sizes(mc_irfft2(x), 6, 18));
  CHECK(has_sizes(mc_irfftn(mc_rfftn(x), MC_SIZES(5, 9)), 5, 9));
  CHECK(has_sizes(mc_ifftshift(mc_fftshift(x, 0)), 6, 10));
  CHECK(has_sizes(mc_idct(mc_dct(x, MC_TYPE(4), MC_N(7)), MC_AXIS(0)), 6, 7));
  CHECK(mc_next_fast_len(65551) == 65610);
  CHECK_FAILS(mc_rank(mc_fft2(x, 0)), OPTION, "MC_AXES");
}

SCENARIO(Signal, ConvolutionAndSpectraMacrosPassTheirOptions) {
  const mc_expr x = mc_zeros(MC_F32, MC_SHAPE(6, 10));
  const mc_expr taps = mc_tukey(MC_F32, 4, MC_ALPHA(0.25), MC_PERIODIC);
  CHECK(has_sizes(mc_convolve(x, taps), 6, 13));
  CHECK(has_sizes(mc_correlate(x, taps, MC_VALID, MC_AXIS(0), MC_BY_FFT), 3, 10));
  CHECK(has_sizes(mc_convolve2d(x, x, MC_SAME, MC_FILL(1)), 6, 10));
  CHECK(has_sizes(mc_hilbert(mc_resample(x, 9), MC_N(16)), 9, 16));
  CHECK(has_sizes(MC(convolve(x, taps, MC_SAME), x, taps), 6, 10));

  const mc_expr row = mc_index(x, 0, 0);
  const mc_stft_result stft = mc_stft(row, MC_NPERSEG(4));
  CHECK(has_sizes(stft.Zxx, 3, 6) && mc_count(stft.f) == 3 && mc_count(stft.t) == 6);
  CHECK(has_sizes(mc_spectrogram(row, MC_WINDOW(taps), MC_NOVERLAP(1)).Sxx, 3, 3));
  CHECK(has_sizes(mc_welch(x, MC_FS(8e3), MC_NFFT(16), MC_TWOSIDED).Pxx, 6, 16));
}

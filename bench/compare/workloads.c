/* Each workload as a user would write it. catalogue.py has their targets. */
#include "workloads.h"

#include <string.h>

static mc_expr quickstart(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(a*a + b/2.0 + abs(a), a, b);
}

static mc_expr blackscholes(const mc_tensor *inputs) {
  const mc_tensor spot = inputs[0], strike = inputs[1], volatility = inputs[2], rate = inputs[3],
                  years = inputs[4];
  const mc_expr spread = MC(volatility * sqrt(years), volatility, years);
  const mc_expr d1 = MC((log(spot/strike) + (rate + 0.5*volatility*volatility) * years) / spread,
                        spot, strike, rate, volatility, years, spread);
  return MC(spot * normcdf(d1) - strike * exp(-rate*years) * normcdf(d1 - spread),
            spot, strike, rate, years, d1, spread);
}

static mc_expr softmax(const mc_tensor *inputs) {
  const mc_tensor x = inputs[0];
  const mc_expr weights = MC(exp(x - max(x, MC_AXIS(1), MC_KEEPDIMS)), x);
  return MC(weights / sum(weights, 1, MC_KEEPDIMS), weights);
}

static mc_expr layernorm(const mc_tensor *inputs) {
  const mc_tensor x = inputs[0];
  const mc_expr centred = MC(x - mean(x, 1, MC_KEEPDIMS), x);
  return MC(centred / sqrt(mean(centred*centred, 1, MC_KEEPDIMS) + 1e-5), centred);
}

static mc_expr sum_all(const mc_tensor *inputs) { return mc_sum(inputs[0]); }

static mc_expr colsum_sqdiff(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(sum((a-b) * (a-b), 0), a, b);
}

static mc_expr nearest(const mc_tensor *inputs) {
  const mc_tensor points = inputs[0], centres = inputs[1];
  const mc_expr offset = mc_sub(mc_clone(points, MC_SHAPE(MC_KEEP, 1, MC_KEEP)), centres);
  return MC(min(sum(offset*offset, 2), MC_AXIS(1)), offset);
}

static mc_expr transpose_add(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(a + transpose(b), a, b);
}

static mc_expr stencil(const mc_tensor *inputs) {
  const mc_tensor x = inputs[0];
  const mc_expr north = mc_slice(x, MC_AT(0, 1), MC_AT(-2, -1));
  const mc_expr south = mc_slice(x, MC_AT(2, 1), MC_AT(MC_END, -1));
  const mc_expr west = mc_slice(x, MC_AT(1, 0), MC_AT(-1, -2));
  const mc_expr east = mc_slice(x, MC_AT(1, 2), MC_AT(-1, MC_END));
  return MC(0.25 * (north + south + west + east), north, south, west, east);
}

static mc_expr fft_filter(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], h = inputs[1];
  return MC(ifft(fft(a) * h), a, h);
}

static mc_expr matmul(const mc_tensor *inputs) {
  const mc_tensor b = inputs[0], d = inputs[1];
  return MC(matmul(b + 2, d), b, d);
}

static mc_expr affine(const mc_tensor *inputs) {
  const mc_tensor x = inputs[0], scale = inputs[1], shift = inputs[2];
  return MC(x*scale + shift, x, scale, shift);
}

static mc_expr row_dot(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(sum(a*b, 1), a, b);
}

static mc_expr exp_log(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(exp(a) * log(b), a, b);
}

static mc_expr multiply(const mc_tensor *inputs) { return mc_mul(inputs[0], inputs[1]); }

static mc_expr magnitude(const mc_tensor *inputs) { return mc_abs(inputs[0]); }

static mc_expr mix(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC((a*3 + b) ^ (a >> 2), a, b);
}

static mc_expr average(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC((a & b) + ((a ^ b) >> 1), a, b);
}

static mc_expr normalize(const mc_tensor *inputs) {
  const mc_tensor x = inputs[0];
  return MC(x / sqrt(sum(x*x, 1, MC_KEEPDIMS)), x);
}

static mc_expr add(const mc_tensor *inputs) { return mc_add(inputs[0], inputs[1]); }

static mc_expr sum_rows(const mc_tensor *inputs) { return mc_sum(inputs[0], 1); }

static mc_expr every_other(const mc_tensor *inputs) {
  const mc_expr even = mc_slice_axis(inputs[0], 0, 0, MC_END, MC_STEP(2));
  const mc_expr odd = mc_slice_axis(inputs[0], 0, 1, MC_END, MC_STEP(2));
  return mc_mul(even, odd);
}

static mc_expr permute(const mc_tensor *inputs) {
  return mc_mul(mc_permute(inputs[0], MC_AXES(2, 0, 1)), 2);
}

static mc_expr argmin_rows(const mc_tensor *inputs) { return mc_argmin(inputs[0], 1); }

static mc_expr sin_cos_tanh(const mc_tensor *inputs) {
  const mc_tensor a = inputs[0], b = inputs[1];
  return MC(sin(a) * cos(b) + tanh(a), a, b);
}

static mc_expr fft_rows(const mc_tensor *inputs) { return mc_fft(inputs[0]); }

static mc_expr fft_columns(const mc_tensor *inputs) { return mc_fft(inputs[0], MC_AXIS(0)); }

static mc_expr matrix_product(const mc_tensor *inputs) { return mc_matmul(inputs[0], inputs[1]); }

static mc_expr identity(const mc_tensor *inputs) { return inputs[0]; }

static mc_expr resample(const mc_tensor *inputs) {
  const int64_t length = mc_count(inputs[0]) / RESAMPLING_RATIO;
  const mc_expr low_band = mc_slice_axis(mc_rfft(inputs[0]), 0, 0, length / 2 + 1);
  return mc_mul(mc_irfft(low_band, MC_N(length)), 1.0 / RESAMPLING_RATIO);
}

static mc_expr einsum_gemm(const mc_tensor *inputs) {
  return mc_einsum_n("abcd,cdef->abef", inputs, 2);
}

static mc_expr einsum_thin(const mc_tensor *inputs) {
  return mc_einsum_n("abcd,bd->ca", inputs, 2);
}

static mc_expr einsum_heads(const mc_tensor *inputs) {
  return mc_einsum_n("bqhd,bkhd->bhqk", inputs, 2);
}

static mc_expr einsum_shuffled(const mc_tensor *inputs) {
  return mc_einsum_n("aebf,dfce->abcd", inputs, 2);
}

static mc_expr einsum_tucker(const mc_tensor *inputs) {
  return mc_einsum_n("abc,ia,jb,kc->ijk", inputs, 4);
}

/* Each cell's power over the mean of those around it. signals.py has the same constants. */
static mc_expr radar(const mc_tensor *inputs) {
  const mc_tensor echoes = inputs[0], waveform = inputs[1];
  const int64_t pulses = mc_size(echoes, 1);
  const mc_expr matched = mc_mul(waveform, mc_hamming(MC_F32, mc_count(waveform)));
  const mc_expr moving = mc_diff(mc_correlate(echoes, matched, MC_VALID), MC_N(2), MC_AXIS(1));
  const mc_expr taper = mc_expand_dims(mc_hamming(MC_F32, pulses - 2), 1);
  const mc_expr power = mc_abs2(mc_fft(mc_mul(moving, taper), MC_AXIS(1), MC_N(pulses)));
  const mc_expr ring =
      mc_pad(mc_zeros(MC_F32, MC_SHAPE(3, 5)), MC_SHAPE(1, 1, 4, 4), MC_FILL(1.0 / 50));
  return mc_div(power, mc_convolve2d(power, ring, MC_SAME));
}

static mc_expr spectrogram(const mc_tensor *inputs) { return mc_spectrogram(inputs[0]).Sxx; }

static mc_expr resample_by_three_quarters(const mc_tensor *inputs) {
  return mc_resample(inputs[0], mc_count(inputs[0]) * 3 / 4);
}

static mc_expr convolve(const mc_tensor *inputs) { return mc_convolve(inputs[0], inputs[1]); }

static mc_expr sort(const mc_tensor *inputs) { return mc_sort(inputs[0]); }

static mc_expr cumsum(const mc_tensor *inputs) { return mc_cumsum(inputs[0]); }

static mc_expr lfilter(const mc_tensor *inputs) {
  return mc_lfilter(mc_linspace(MC_F32, 0.5, 0.25, 3), mc_linspace(MC_F32, 1, 0.25, 3), inputs[0]);
}

/* An input between -1 and 1. */
#define UNIT(...) \
  { {__VA_ARGS__}, -1, 1 }

const workload workloads[] = {
    {"quickstart_16k", quickstart, HOST, MC_F32, {UNIT(1 << 14), UNIT(1 << 14)}},
    {"quickstart_16m", quickstart, HOST, MC_F32, {UNIT(1 << 24), UNIT(1 << 24)}},
    {"blackscholes",
     blackscholes,
     HOST,
     MC_F32,
     {{{1 << 23}, 50, 150},
      {{1 << 23}, 50, 150},
      {{1 << 23}, 0.1, 0.5},
      {{1 << 23}, 0.01, 0.05},
      {{1 << 23}, 0.25, 2}}},
    {"softmax", softmax, HOST, MC_F32, {{{4096, 4096}, -4, 4}}},
    {"layernorm", layernorm, HOST, MC_F32, {UNIT(4096, 4096)}},
    {"sum_100x4", sum_all, HOST, MC_F32, {{{100, 100, 100, 100}, 0, 1}}},
    {"colsum_sqdiff", colsum_sqdiff, HOST, MC_F32, {UNIT(4096, 4096), UNIT(4096, 4096)}},
    {"nearest", nearest, HOST, MC_F32, {UNIT(8192, 32), UNIT(256, 32)}},
    {"transpose_add", transpose_add, HOST, MC_F32, {UNIT(4096, 4096), UNIT(4096, 4096)}},
    {"stencil", stencil, HOST, MC_F32, {UNIT(4096, 4096)}},
    {"fft_filter", fft_filter, HOST, MC_C64, {UNIT(2048, 4096), UNIT(4096)}},
    {"matmul", matmul, HOST, MC_F32, {UNIT(2048, 2048), UNIT(2048, 2048)}},

    {"quickstart_16", quickstart, HOST, MC_F32, {UNIT(16), UNIT(16)}},

    {"odd_affine", affine, HOST, MC_F32, {UNIT(1999, 3001), UNIT(3001), UNIT(1999, 1)}},
    {"odd_row_dot", row_dot, HOST, MC_F32, {UNIT(50021, 101), UNIT(50021, 101)}},
    {"exp_log_f64", exp_log, HOST, MC_F64, {{{1 << 22}, -4, 4}, {{1 << 22}, 0.1, 10}}},
    {"softmax_f64", softmax, HOST, MC_F64, {{{2048, 2048}, -4, 4}}},
    {"multiply_c64", multiply, HOST, MC_C64, {UNIT(1 << 22), UNIT(1 << 22)}},
    {"abs_c64", magnitude, HOST, MC_C64, {UNIT(1 << 22)}},
    {"mix_i32", mix, HOST, MC_I32, {{{1 << 23}, -1e6, 1e6}, {{1 << 23}, -1e6, 1e6}}},
    {"average_u8", average, HOST, MC_U8, {{{1 << 24}, 0, 256}, {{1 << 24}, 0, 256}}},
    {"normalize_nx3", normalize, HOST, MC_F32, {UNIT(1 << 21, 3)}},
    {"add_nx3", add, HOST, MC_F32, {UNIT(1 << 21, 3), UNIT(3)}},
    {"sum_nx4", sum_rows, HOST, MC_F32, {UNIT(1 << 21, 4)}},
    {"every_other", every_other, HOST, MC_F32, {UNIT(1 << 23)}},
    {"permute_3d", permute, HOST, MC_F32, {UNIT(150, 200, 250)}},
    {"argmin_rows", argmin_rows, HOST, MC_F32, {UNIT(8192, 1000)}},
    {"sin_cos_tanh", sin_cos_tanh, HOST, MC_F32, {{{1 << 22}, -4, 4}, {{1 << 22}, -4, 4}}},
    {"fft_long", fft_rows, HOST, MC_C64, {UNIT(1 << 21)}},
    {"fft_columns", fft_columns, HOST, MC_C64, {UNIT(2000, 2000)}},
    {"matmul_4x4", matrix_product, HOST, MC_F32, {UNIT(100000, 4, 4), UNIT(100000, 4, 4)}},

    {"einsum_gemm", einsum_gemm, HOST, MC_F32, {UNIT(32, 32, 32, 32), UNIT(32, 32, 32, 32)}},
    {"einsum_thin", einsum_thin, HOST, MC_F32, {UNIT(64, 64, 64, 64), UNIT(64, 64)}},
    {"einsum_heads", einsum_heads, HOST, MC_F32, {UNIT(8, 256, 8, 64), UNIT(8, 256, 8, 64)}},
    {"einsum_shuffled",
     einsum_shuffled,
     HOST,
     MC_F32,
     {UNIT(48, 16, 48, 16), UNIT(48, 16, 48, 16)}},
    {"einsum_tucker",
     einsum_tucker,
     HOST,
     MC_F32,
     {UNIT(192, 192, 192), UNIT(48, 192), UNIT(48, 192), UNIT(48, 192)}},

    {"radar", radar, HOST, MC_C64, {UNIT(16, 128, 9000), UNIT(1000)}},
    {"spectrogram", spectrogram, HOST, MC_F32, {UNIT(1 << 24)}},
    {"resample", resample_by_three_quarters, HOST, MC_F32, {UNIT(1 << 22)}},
    {"convolve", convolve, HOST, MC_F32, {UNIT(1 << 22), UNIT(1000)}},
    {"sort", sort, HOST, MC_F32, {UNIT(1 << 22)}},
    {"cumsum", cumsum, HOST, MC_F32, {UNIT(1 << 24)}},

    /* A GPU's L2 cache holds tens of megabytes, and a launch takes a few microseconds to reach full
     * speed. The large ones move about a gigabyte or more, so that neither counts. */
    {"copy", identity, CUDA, MC_F32, {UNIT(1 << 28)}},
    {"quickstart_16", quickstart, CUDA, MC_F32, {UNIT(16), UNIT(16)}},
    {"quickstart", quickstart, CUDA, MC_F32, {UNIT(1 << 27), UNIT(1 << 27)}},
    {"blackscholes",
     blackscholes,
     CUDA,
     MC_F32,
     {{{100000000}, 50, 150},
      {{100000000}, 50, 150},
      {{100000000}, 0.1, 0.5},
      {{100000000}, 0.01, 0.05},
      {{100000000}, 0.25, 2}}},
    {"softmax", softmax, CUDA, MC_F32, {{{32768, 4096}, -4, 4}}},
    {"layernorm", layernorm, CUDA, MC_F32, {UNIT(32768, 4096)}},
    {"sum", sum_all, CUDA, MC_F32, {{{128, 128, 128, 128}, 0, 1}}},
    {"colsum_sqdiff", colsum_sqdiff, CUDA, MC_F32, {UNIT(32768, 4096), UNIT(32768, 4096)}},
    {"nearest", nearest, CUDA, MC_F32, {UNIT(1 << 20, 32), UNIT(256, 32)}},
    {"transpose_add", transpose_add, CUDA, MC_F32, {UNIT(12000, 12000), UNIT(12000, 12000)}},
    {"stencil", stencil, CUDA, MC_F32, {UNIT(12000, 12000)}},
    {"fft", fft_rows, CUDA, MC_C64, {UNIT(16384, 4096)}},
    {"fft_filter", fft_filter, CUDA, MC_C64, {UNIT(16384, 4096), UNIT(4096)}},
    {"resample", resample, CUDA, MC_F32, {UNIT(100000000)}},
    {"matmul_plain", matrix_product, CUDA, MC_F32, {UNIT(8192, 8192), UNIT(8192, 8192)}},
    {"matmul", matmul, CUDA, MC_F32, {UNIT(8192, 8192), UNIT(8192, 8192)}},
    {"einsum_gemm", einsum_gemm, CUDA, MC_F32, {UNIT(64, 64, 64, 64), UNIT(64, 64, 64, 64)}},
    {"einsum_thin", einsum_thin, CUDA, MC_F32, {UNIT(128, 128, 128, 128), UNIT(128, 128)}},
    {"einsum_heads", einsum_heads, CUDA, MC_F32, {UNIT(16, 1024, 16, 64), UNIT(16, 1024, 16, 64)}},
    {"einsum_shuffled",
     einsum_shuffled,
     CUDA,
     MC_F32,
     {UNIT(96, 32, 96, 32), UNIT(96, 32, 96, 32)}},
    {"einsum_tucker",
     einsum_tucker,
     CUDA,
     MC_F32,
     {UNIT(256, 256, 256), UNIT(128, 256), UNIT(128, 256), UNIT(128, 256)}},
    {"sort", sort, CUDA, MC_F32, {UNIT(1 << 26)}},
    {"cumsum", cumsum, CUDA, MC_F32, {{{1 << 27}, 0, 1}}},
    {"lfilter", lfilter, CUDA, MC_F32, {UNIT(16, 1 << 23)}},
};

const int workload_count = sizeof workloads / sizeof workloads[0];

const workload *find_workload(workload_device device, const char *name) {
  for (int i = 0; i < workload_count; i++) {
    if (workloads[i].device == device && strcmp(workloads[i].name, name) == 0) return &workloads[i];
  }
  return NULL;
}

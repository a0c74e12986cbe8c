#include "exec/host/twiddles.h"

#include <math.h>
#include <stdlib.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/shape.h"

/* A row of the table has the fine factors' real parts, their imaginary parts, and then a coarse
 * factor for each FINE elements. */
enum { FINE = 32, COARSE_START = 2 * FINE };

typedef struct {
  double real, imaginary;
} number;

static int64_t reals_in_row(int64_t count) { return COARSE_START + 2 * mci_divide_up(count, FINE); }

static number times(number a, number b) {
  return (number){a.real * b.real - a.imaginary * b.imaginary,
                  a.real * b.imaginary + a.imaginary * b.real};
}

static number load(mc_dtype precision, const void *reals, int64_t at, int64_t gap) {
  const float *singles = reals;
  const double *doubles = reals;
  return precision == MC_F32 ? (number){singles[at], singles[at + gap]}
                             : (number){doubles[at], doubles[at + gap]};
}

static void store(mc_dtype precision, void *reals, int64_t at, int64_t gap, number value) {
  if (precision == MC_F32) {
    ((float *)reals)[at] = (float)value.real;
    ((float *)reals)[at + gap] = (float)value.imaginary;
  } else {
    ((double *)reals)[at] = value.real;
    ((double *)reals)[at + gap] = value.imaginary;
  }
}

/* Whole quarter turns are taken out in integers, so the angle's rounding is that of a small one. */
static number root(int64_t power, int64_t period) {
  static const long double quarter_turn = 1.570796326794896619231321691639751442L;
  const int64_t length = mci_abs(period), quarters = (4 * power + length / 2) / length;
  const long double angle =
      quarter_turn * (long double)(4 * power - quarters * length) / (long double)length;
  number value = {(double)cosl(angle), (double)sinl(angle)};
  for (int64_t i = 0; i < quarters % 4; i++) value = (number){-value.imaginary, value.real};
  return (number){value.real, period < 0 ? -value.imaginary : value.imaginary};
}

mc_status mci_make_twiddles(mc_dtype precision, int64_t first, int64_t end, int64_t count,
                            int64_t period, mci_twiddles *twiddles) {
  const int64_t reals = reals_in_row(count);
  char *table = malloc((size_t)((end - first) * reals * mci_dtype_bytes(precision)));
  if (!table) return mci_out_of_memory();
  for (int64_t row = first; row < end; row++) {
    const int64_t start = (row - first) * reals;
    for (int64_t k = 0; k < FINE; k++)
      store(precision, table, start + k, FINE, root(row * k, period));
    for (int64_t k = 0; k < count; k += FINE)
      store(precision, table, start + COARSE_START + k / FINE * 2, 1, root(row * k, period));
  }
  *twiddles = (mci_twiddles){precision, count, table};
  return MC_OK;
}

static void rotate_singles(float *restrict values, int64_t count, const float *restrict fine,
                           float cosine, float sine) {
  for (int64_t k = 0; k < count; k++) {
    const float c = cosine * fine[k] - sine * fine[FINE + k],
                s = cosine * fine[FINE + k] + sine * fine[k];
    const float x = values[2 * k], y = values[2 * k + 1];
    values[2 * k] = x * c - y * s;
    values[2 * k + 1] = x * s + y * c;
  }
}

static void rotate_doubles(double *restrict values, int64_t count, const double *restrict fine,
                           double cosine, double sine) {
  for (int64_t k = 0; k < count; k++) {
    const double c = cosine * fine[k] - sine * fine[FINE + k],
                 s = cosine * fine[FINE + k] + sine * fine[k];
    const double x = values[2 * k], y = values[2 * k + 1];
    values[2 * k] = x * c - y * s;
    values[2 * k + 1] = x * s + y * c;
  }
}

void mci_apply_twiddles(const mci_twiddles *twiddles, int64_t row, void *values) {
  const int64_t start = row * reals_in_row(twiddles->count);
  for (int64_t k = 0; k < twiddles->count; k += FINE) {
    const int64_t count = mci_min(FINE, twiddles->count - k), coarse = COARSE_START + k / FINE * 2;
    if (twiddles->precision == MC_F32) {
      const float *table = (const float *)twiddles->table + start;
      rotate_singles((float *)values + 2 * k, count, table, table[coarse], table[coarse + 1]);
    } else {
      const double *table = (const double *)twiddles->table + start;
      rotate_doubles((double *)values + 2 * k, count, table, table[coarse], table[coarse + 1]);
    }
  }
}

mc_status mci_make_real_roots(const mci_fft *fft, mci_twiddles *roots) {
  return mci_make_twiddles(MC_F64, 1, 2, fft->length / 4 + 1,
                           fft->kind == MCI_REAL_FORWARD ? -fft->length : fft->length, roots);
}

/* The sum and difference of a term and its mirror's conjugate are the transforms of the even and
 * the odd samples. The complex transform has no term length/2, being periodic. */
void mci_convert_real_spectrum(const mci_fft *fft, const mci_twiddles *roots, void *spectrum,
                               int64_t begin, int64_t end) {
  const bool forward = fft->kind == MCI_REAL_FORWARD;
  const mc_dtype precision = fft->precision;
  const int64_t step = 2 * (forward ? fft->output_stride : fft->input_stride),
                half = fft->length / 2;
  const double scale = forward ? 0.5 : 1, turn = forward ? -scale : scale;
  const char *table = roots->table;
  for (int64_t k = begin; k < end; k++) {
    const number a = load(precision, spectrum, k * step, 1);
    const number b = forward && k == 0 ? a : load(precision, spectrum, (half - k) * step, 1);
    const number factor = times(load(MC_F64, table, COARSE_START + k / FINE * 2, 1),
                                load(MC_F64, table, k % FINE, FINE));
    const number even = {scale * (a.real + b.real), scale * (a.imaginary - b.imaginary)};
    const number odd =
        times(factor, (number){-turn * (a.imaginary + b.imaginary), turn * (a.real - b.real)});
    store(precision, spectrum, k * step, 1,
          (number){even.real + odd.real, even.imaginary + odd.imaginary});
    store(precision, spectrum, (half - k) * step, 1,
          (number){even.real - odd.real, odd.imaginary - even.imaginary});
  }
}

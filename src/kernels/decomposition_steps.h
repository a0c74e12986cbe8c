/* What comes before and after the library's calls in a decomposition, for both executors.
 *
 * No library is shown a NaN or an infinity: such a matrix is replaced by the identity, and its
 * verdict says so. All scales are powers of two, so they round nothing. */
#ifndef MATC_KERNELS_DECOMPOSITION_STEPS_H
#define MATC_KERNELS_DECOMPOSITION_STEPS_H

#include "kernels/decomposition.h"
#include "kernels/scalar.h"

/* One matrix of a job. */
typedef struct {
  const mci_matrix_job *job;
  const mci_matrix_step *step;
  const void *input;
  void *output;
  char *scratch;
  i64 slot, number; /* among those in hand, and in the whole stack */
  int wide, parts;
  u64 address; /* of the scratch, as a number */
} matrix_view;

typedef struct {
  f64 real, imag;
} entry;

#define AREA(type, area) \
  ((type *)(at->scratch + at->job->at[area] + at->slot * at->job->size[area]))
#define STEP(name)                                                       \
  HELPER void name(const matrix_view *at, __attribute__((unused)) i64 i, \
                   __attribute__((unused)) i64 j)

HELPER entry entry_of(f64 real, f64 imag) {
  const entry made = {real, imag};
  return made;
}

HELPER f64 get_part(const matrix_view *at, const void *array, i64 index) {
  return at->wide ? ((const f64 *)array)[index] : (f64)((const f32 *)array)[index];
}

HELPER void put_part(const matrix_view *at, void *array, i64 index, f64 value) {
  if (at->wide) {
    ((f64 *)array)[index] = value;
  } else {
    ((f32 *)array)[index] = (f32)value;
  }
}

HELPER entry get(const matrix_view *at, const void *array, i64 index) {
  return entry_of(get_part(at, array, index * at->parts),
                  at->parts == 2 ? get_part(at, array, index * 2 + 1) : 0);
}

HELPER void put(const matrix_view *at, void *array, i64 index, entry value) {
  put_part(at, array, index * at->parts, value.real);
  if (at->parts == 2) put_part(at, array, index * 2 + 1, value.imag);
}

HELPER entry scaled(entry x, f64 scale) { return entry_of(x.real * scale, x.imag * scale); }
HELPER entry conjugate(entry x) { return entry_of(x.real, -x.imag); }
HELPER entry plus(entry a, entry b) { return entry_of(a.real + b.real, a.imag + b.imag); }
HELPER entry times(entry a, entry b) {
  return entry_of(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real);
}
HELPER f64 squared(entry x) { return x.real * x.real + x.imag * x.imag; }
HELPER f64 magnitude(entry x) { return x.imag == 0 ? fabs(x.real) : hypot(x.real, x.imag); }

/* Sizes are compared as bits, which puts NaN above infinity. */
HELPER u64 larger_size(u64 size, entry x) {
  const u64 real = BITS(u64, x.real) << 1 >> 1, imag = BITS(u64, x.imag) << 1 >> 1;
  const u64 own = MOST(real, imag);
  return MOST(size, own);
}

HELPER i64 exponent_of(u64 size) {
  const i64 exponent = (i64)(size >> 52) - 1023;
  return size ? MOST(LEAST(exponent, 1022), -1022) : 0;
}

/* What brings a size to between 1 and 2. */
HELPER f64 scale_for(u64 size) { return BITS(f64, (u64)(1023 - exponent_of(size)) << 52); }

HELPER f64 row_scale(const matrix_view *at, i64 row) {
  return scale_for(AREA(u64, MCI_PIECE_SIZES)[row]);
}

HELPER entry input_at(const matrix_view *at, i64 row, i64 column) {
  return get(at, at->input, (at->number * at->job->rows + row) * at->job->columns + column);
}

HELPER entry factor_at(const matrix_view *at, i64 row, i64 column) {
  return get(at, AREA(char, MCI_FACTORS), column * at->job->m + row);
}

HELPER i64 place_in_output(const matrix_view *at, i64 i, i64 j) {
  return (at->number * at->step->height + i) * at->step->width + j;
}

/* A result is taken for noise if rounding errors this large, relative to each term, explain it. */
HELPER f64 noise_level(const matrix_view *at) { return at->wide ? 0x1p-50 : 0x1p-21; }

STEP(measure_piece) {
  const mci_matrix_job *job = at->job;
  const i64 elements = job->rows * job->columns;
  i64 begin = j * job->piece_length, end = LEAST(begin + job->piece_length, elements);
  if (job->hermitian && !job->upper) end = begin + j + 1;
  if (job->hermitian && job->upper) begin += j;
  u64 size = 0;
  for (i64 k = begin; k < end; k++)
    size = larger_size(size, get(at, at->input, at->number * elements + k));
  AREA(u64, MCI_PIECE_SIZES)[j] = size;
}

/* Jacobi's method squares what it is given, so extreme sizes are brought to 1. */
STEP(measure_matrix) {
  u64 size = 0;
  for (i64 k = 0; k < at->job->pieces; k++) size = MOST(size, AREA(u64, MCI_PIECE_SIZES)[k]);
  const i64 exponent = exponent_of(size), limit = at->wide ? 200 : 20;
  const bool extreme = at->job->normalized && (exponent > limit || exponent < -limit);
  *AREA(f64, MCI_SCALE) = size >= BITS(u64, INF_f64) ? 0 : extreme ? scale_for(size) : 1;
}

STEP(measure_column) {
  u64 size = 0;
  for (i64 row = 0; row < at->job->rows; row++)
    size = larger_size(size, scaled(input_at(at, row, j), row_scale(at, row)));
  AREA(f64, MCI_COLUMN_SCALES)[j] = scale_for(size);
}

/* Element j of column i. */
STEP(load_matrix) {
  const mci_matrix_job *job = at->job;
  const f64 scale = *AREA(f64, MCI_SCALE);
  const bool mirrored = job->hermitian && (job->upper ? j > i : j < i);
  entry x = mirrored || job->flipped ? input_at(at, i, j) : input_at(at, j, i);
  if (mirrored) x = conjugate(x);
  if (job->hermitian && i == j) x.imag = 0;
  x = job->equilibrated ? scaled(scaled(x, row_scale(at, j)), AREA(f64, MCI_COLUMN_SCALES)[i])
                        : scaled(x, scale);
  put(at, AREA(char, MCI_FACTORS), i * job->m + j, scale == 0 ? entry_of(i == j, 0) : x);
}

STEP(load_side) {
  const mci_matrix_job *job = at->job;
  const entry x = job->routine == MCI_INV
                      ? entry_of(i == j, 0)
                      : get(at, at->input, (at->number * job->n + j) * job->sides + i);
  put(at, AREA(char, MCI_SIDES), i * job->n + j, scaled(x, row_scale(at, j)));
}

/* The arrays of pointers that batched calls take. */
STEP(point) {
  const int area = j == 0 ? MCI_FACTORS : j == 1 ? MCI_SIDES : MCI_VECTOR;
  *AREA(u64, MCI_FACTOR_POINTERS + j) =
      at->address + (u64)(at->job->at[area] + at->slot * at->job->size[area]);
}

/* These three rewrite a Cholesky factor as the L and U of the matrix scaled to a diagonal of ones,
 * so that it can be probed as any other. */
STEP(measure_diagonal) { AREA(f64, MCI_COLUMN_SCALES)[j] = 1 / sqrt(input_at(at, j, j).real); }

STEP(split_factor) {
  if (j <= i) return;
  const f64 *scales = AREA(f64, MCI_COLUMN_SCALES), pivot = factor_at(at, i, i).real * scales[i];
  const entry x = scaled(factor_at(at, j, i), scales[j]);
  put(at, AREA(char, MCI_FACTORS), i * at->job->m + j, scaled(x, 1 / pivot));
  put(at, AREA(char, MCI_FACTORS), j * at->job->m + i, scaled(conjugate(x), pivot));
}

STEP(square_pivot) {
  const f64 pivot = factor_at(at, j, j).real * AREA(f64, MCI_COLUMN_SCALES)[j];
  put(at, AREA(char, MCI_FACTORS), j * at->job->m + j, entry_of(pivot * pivot, 0));
}

/* The next three find out whether a matrix is singular to working precision. Let A x = z for an
 * arbitrary z, and (L U)^H y = sign(x). An error E in L U then changes the sum of |x| by y^H E x,
 * and rounding makes errors in proportion to each product l[i][k] u[k][j]. The matrix is singular
 * if those errors, taken as independent, can change that sum by its own size. Unlike a condition
 * number, this does not grow when rows or columns are scaled. */
STEP(load_probe) {
  u64 bits = (u64)(j + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL;
  const f64 size = 0.5 + (f64)(i64)(bits >> 11) * 0x1p-53;
  put(at, AREA(char, MCI_SIDES), at->job->sides * at->job->n + j,
      entry_of(bits >> 35 & 1 ? size : -size, 0));
  AREA(i32, MCI_PIVOTS)[j] = AREA(i32, MCI_NO_PIVOTS)[j] = (i32)(j + 1);
}

HELPER entry probe_at(const matrix_view *at, i64 row) {
  return get(at, AREA(char, MCI_SIDES), at->job->sides * at->job->n + row);
}

STEP(turn_probe) {
  const entry x = probe_at(at, j);
  const f64 size = magnitude(x);
  put(at, AREA(char, MCI_VECTOR), j,
      size > 0 ? entry_of(x.real / size, x.imag / size) : entry_of(1, 0));
}

STEP(weigh_pivot) {
  const char *y = AREA(char, MCI_VECTOR);
  f64 left = squared(get(at, y, j)), right = 0;
  for (i64 k = j + 1; k < at->job->n; k++)
    left += squared(factor_at(at, k, j)) * squared(get(at, y, k));
  for (i64 k = j; k < at->job->n; k++)
    right += squared(factor_at(at, j, k)) * squared(probe_at(at, k));
  AREA(f64, MCI_TERMS)[j] = left * right;
}

/* Whether a pivot is only what rounding left of the terms that cancelled in it. */
STEP(check_pivot) {
  const f64 pivot = squared(factor_at(at, j, j)), noise = noise_level(at);
  f64 terms = 0;
  for (i64 k = 0; k < j; k++) terms += squared(times(factor_at(at, j, k), factor_at(at, k, j)));
  AREA(f64, MCI_TERMS)[j] = pivot < noise * noise * terms;
}

HELPER f64 sum_of_terms(const matrix_view *at) {
  f64 sum = 0;
  for (i64 k = 0; k < at->job->n; k++) sum += AREA(f64, MCI_TERMS)[k];
  return sum;
}

HELPER bool is_singular(const matrix_view *at) {
  f64 size = 0;
  for (i64 k = 0; k < at->job->n; k++) size += magnitude(probe_at(at, k));
  return !(noise_level(at) * sqrt(sum_of_terms(at)) < size);
}

STEP(judge) {
  const i64 routine = at->job->routine;
  const bool probed = routine == MCI_SOLVE || routine == MCI_INV || routine == MCI_CHOLESKY;
  const bool refused = (probed || routine >= MCI_SVD) && *AREA(i32, MCI_INFO) != 0;
  const bool failed = refused || (probed && is_singular(at));
  const i64 sign = *AREA(f64, MCI_SCALE) == 0 ? -1 : failed;
  ((i64 *)at->output)[at->number] = sign * (at->number + 1);
}

STEP(store_matrix) {
  const mci_matrix_step *step = at->step;
  const i64 row = step->transposed ? j : i, column = step->transposed ? i : j, form = step->form;
  entry x = get(at, AREA(char, step->area), column * step->leading + row);
  if (step->conjugated) x = conjugate(x);
  if (form == MCI_SCALED_BACK) x = scaled(x, AREA(f64, MCI_COLUMN_SCALES)[row]);
  if (form == MCI_UPPER_PART)
    x = row > column ? entry_of(0, 0) : scaled(x, 1 / *AREA(f64, MCI_SCALE));
  if (form == MCI_LOWER_PART && row < column) x = entry_of(0, 0);
  if (form == MCI_UNIT_LOWER_PART && row <= column) x = entry_of(row == column, 0);
  put(at, at->output, place_in_output(at, i, j), x);
}

STEP(store_value) {
  put_part(at, at->output, place_in_output(at, i, j),
           get_part(at, AREA(char, MCI_VALUES), j) / *AREA(f64, MCI_SCALE));
}

/* Follows row j through the exchanges. */
STEP(store_position) {
  i64 row = j;
  for (i64 k = 0; k < LEAST(at->job->m, at->job->n) && k <= row; k++) {
    const i64 other = AREA(i32, MCI_PIVOTS)[k] - 1;
    row = row == k ? other : row == other ? k : row;
  }
  ((i32 *)at->output)[place_in_output(at, i, j)] = (i32)row;
}

/* Column j of Q from the reflections, for which there is no batched call. */
STEP(store_reflected) {
  const i64 m = at->job->m, width = at->step->width, top = at->number * m * width + j;
  for (i64 row = 0; row < m; row++) put(at, at->output, top + row * width, entry_of(row == j, 0));
  for (i64 k = LEAST(j, LEAST(m, at->job->n) - 1); k >= 0; k--) {
    entry along = get(at, at->output, top + k * width);
    for (i64 row = k + 1; row < m; row++) {
      const entry q = get(at, at->output, top + row * width);
      along = plus(along, times(conjugate(factor_at(at, row, k)), q));
    }
    along = scaled(times(get(at, AREA(char, MCI_VECTOR), k), along), -1);
    for (i64 row = k; row < m; row++) {
      const entry change = row == k ? along : times(along, factor_at(at, row, k));
      put(at, at->output, top + row * width, plus(get(at, at->output, top + row * width), change));
    }
  }
}

/* The exponent is kept apart, so that no partial product overflows. */
STEP(store_determinant) {
  entry product = entry_of(1, 0);
  i64 exponent = 0;
  for (i64 k = 0; k < at->job->n; k++) {
    product = times(product, factor_at(at, k, k));
    const u64 size = larger_size(0, product);
    product =
        scaled(product, AREA(i32, MCI_PIVOTS)[k] == k + 1 ? scale_for(size) : -scale_for(size));
    exponent += exponent_of(size) + exponent_of(AREA(u64, MCI_PIECE_SIZES)[k]) -
                exponent_of(BITS(u64, AREA(f64, MCI_COLUMN_SCALES)[k]));
  }
  if (*AREA(i32, MCI_INFO) != 0 || sum_of_terms(at) != 0) product = entry_of(0, 0);
  if (*AREA(f64, MCI_SCALE) == 0) product = entry_of(NAN_f64, NAN_f64);
  const f64 size = magnitude(product);
  const int power = (int)MOST(LEAST(exponent, 4096), -4096);
  if (at->step->form == MCI_LOGARITHM_PART) {
    put_part(at, at->output, at->number, log(size) + (f64)exponent * 0.6931471805599453);
  } else if (at->step->form == MCI_SIGN_PART) {
    put(at, at->output, at->number,
        size == 0 ? product : entry_of(product.real / size, product.imag / size));
  } else {
    put(at, at->output, at->number,
        entry_of(ldexp(product.real, power), ldexp(product.imag, power)));
  }
}

#endif

#include "references.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static double at(const pattern *x, int64_t index) { return x->values[index % x->period]; }

static double cell(const pattern *x, int64_t row, int64_t column) {
  return at(x, row * x->columns + column);
}

static double complex complex_at(const pattern *x, int64_t index) {
  const float *parts = x->values + 2 * (index % x->period);
  return (double)parts[0] + (double)parts[1] * I;
}

static int64_t rows_of(const pattern *x) { return x->count / x->columns; }

static double complex identity(const pattern *inputs, int64_t index) { return at(inputs, index); }

static double complex quickstart(const pattern *inputs, int64_t index) {
  const double a = at(&inputs[0], index), b = at(&inputs[1], index);
  return a * a + b / 2 + fabs(a);
}

static double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }

static double complex blackscholes(const pattern *inputs, int64_t index) {
  const double spot = at(&inputs[0], index), strike = at(&inputs[1], index),
               volatility = at(&inputs[2], index), rate = at(&inputs[3], index),
               years = at(&inputs[4], index);
  const double spread = volatility * sqrt(years);
  const double d1 = (log(spot / strike) + rate * years) / spread + spread / 2;
  return spot * normcdf(d1) - strike * exp(-rate * years) * normcdf(d1 - spread);
}

static double complex softmax(const pattern *x, int64_t index) {
  const int64_t row = index / x->columns;
  double total = 0;
  for (int64_t j = 0; j < x->columns; j++) total += exp(cell(x, row, j));
  return exp(at(x, index)) / total;
}

static double complex layernorm(const pattern *x, int64_t index) {
  const int64_t row = index / x->columns;
  double total = 0, squares = 0;
  for (int64_t j = 0; j < x->columns; j++) {
    const double value = cell(x, row, j);
    total += value;
    squares += value * value;
  }
  const double mean = total / (double)x->columns;
  return (at(x, index) - mean) / sqrt(squares / (double)x->columns - mean * mean + 1e-5);
}

static double complex sum_all(const pattern *x, int64_t index) {
  (void)index;
  double total = 0;
  for (int64_t i = 0; i < x->count; i++) total += at(x, i);
  return total;
}

static double complex colsum_sqdiff(const pattern *inputs, int64_t column) {
  double total = 0;
  for (int64_t i = 0; i < rows_of(inputs); i++) {
    const double difference = cell(&inputs[0], i, column) - cell(&inputs[1], i, column);
    total += difference * difference;
  }
  return total;
}

static double complex nearest(const pattern *inputs, int64_t point) {
  const pattern *points = &inputs[0], *centres = &inputs[1];
  double least = INFINITY;
  for (int64_t centre = 0; centre < rows_of(centres); centre++) {
    double total = 0;
    for (int64_t j = 0; j < points->columns; j++) {
      const double offset = cell(points, point, j) - cell(centres, centre, j);
      total += offset * offset;
    }
    least = fmin(least, total);
  }
  return least;
}

static double complex transpose_add(const pattern *inputs, int64_t index) {
  const int64_t row = index / inputs->columns, column = index % inputs->columns;
  return at(&inputs[0], index) + cell(&inputs[1], column, row);
}

static double complex stencil(const pattern *x, int64_t index) {
  const int64_t i = index / (x->columns - 2) + 1, j = index % (x->columns - 2) + 1;
  return (cell(x, i - 1, j) + cell(x, i + 1, j) + cell(x, i, j - 1) + cell(x, i, j + 1)) / 4;
}

static double complex root_of_unity(int64_t power, int64_t order) {
  return cexp(2 * M_PI * (double)(power % order) / (double)order * I);
}

/* The row's polynomial at a root of unity, by Horner's rule. */
static double complex fft(const pattern *x, int64_t index) {
  const int64_t frequency = index % x->columns, first = index - frequency;
  const double complex root = root_of_unity(-frequency, x->columns);
  double complex total = 0;
  for (int64_t j = x->columns - 1; j >= 0; j--) total = total * root + complex_at(x, first + j);
  return total;
}

static double complex fft_filter(const pattern *inputs, int64_t index) {
  const int64_t length = inputs->columns, position = index % length, first = index - position;
  double complex total = 0;
  for (int64_t k = 0; k < length; k++) {
    total += fft(&inputs[0], first + k) * complex_at(&inputs[1], k) *
             root_of_unity(k * position, length);
  }
  return total / (double)length;
}

/* Keeping the frequencies that an even number of samples can hold is a circular convolution with
 * sin(pi d / ratio) / tan(pi d / count), where d is the distance in the input's samples. */
static double complex resample(const pattern *x, int64_t index) {
  enum { TURN = 2 * RESAMPLING_RATIO }; /* the sine's period, which divides the count */
  const double step = M_PI / (double)x->count;
  double sines[TURN], tangents[TURN];
  for (int i = 0; i < TURN; i++) {
    sines[i] = sin(M_PI * i / RESAMPLING_RATIO);
    tangents[i] = tan(step * i);
  }
  const int64_t centre = index * RESAMPLING_RATIO;
  double total = at(x, centre) * (double)x->count / RESAMPLING_RATIO;
  for (int64_t first = 0; first < x->count; first += TURN) {
    const double tangent = tan(step * (double)first);
    for (int i = 1; i < TURN; i++) {
      /* The addition formula is several times as fast as tan. */
      const double cotangent = (1 - tangent * tangents[i]) / (tangent + tangents[i]);
      const int64_t place = centre + first + i;
      total += at(x, place < x->count ? place : place - x->count) * sines[i] * cotangent;
    }
  }
  return total / (double)x->count;
}

static double shifted_product(const pattern *inputs, int64_t index, double shift) {
  const pattern *left = &inputs[0], *right = &inputs[1];
  const int64_t row = index / right->columns, column = index % right->columns;
  double total = 0;
  for (int64_t k = 0; k < left->columns; k++) {
    total += (cell(left, row, k) + shift) * cell(right, k, column);
  }
  return total;
}

static double complex matmul_plain(const pattern *inputs, int64_t index) {
  return shifted_product(inputs, index, 0);
}

static double complex matmul(const pattern *inputs, int64_t index) {
  return shifted_product(inputs, index, 2);
}

enum { LETTERS = 128 };

/* The product of the inputs' elements at one position of each label. */
static double term_at(const char *labels, const pattern *inputs, const int64_t *position) {
  double term = 1;
  for (int64_t index = 0, axis = 0;; labels++) {
    if (isalpha(*labels)) {
      index = index * inputs->shape.dim[axis++] + position[(int)*labels];
      continue;
    }
    term *= at(inputs++, index);
    if (*labels != ',') return term;
    index = axis = 0;
  }
}

/* Every term in turn. The subscripts have letters, commas and an arrow. */
static double contraction(const char *subscripts, const pattern *inputs, int64_t index) {
  const char *arrow = strchr(subscripts, '-');
  int64_t size[LETTERS] = {0}, position[LETTERS] = {0};
  int summed[LETTERS], count = 0, input = 0, axis = 0;
  for (const char *label = subscripts; label < arrow; label++) {
    if (*label == ',') {
      input++, axis = 0;
      continue;
    }
    if (!size[(int)*label] && !strchr(arrow, *label)) summed[count++] = (unsigned char)*label;
    size[(int)*label] = inputs[input].shape.dim[axis++];
  }
  for (const char *label = arrow + strlen(arrow) - 1; isalpha(*label); label--) {
    position[(int)*label] = index % size[(int)*label];
    index /= size[(int)*label];
  }
  double total = 0;
  for (int carry = 0; carry < count;) {
    total += term_at(subscripts, inputs, position);
    for (carry = 0; carry < count && ++position[summed[carry]] == size[summed[carry]]; carry++)
      position[summed[carry]] = 0;
  }
  return total;
}

static double complex einsum_gemm(const pattern *inputs, int64_t index) {
  return contraction("abcd,cdef->abef", inputs, index);
}

static double complex einsum_thin(const pattern *inputs, int64_t index) {
  return contraction("abcd,bd->ca", inputs, index);
}

static double complex einsum_heads(const pattern *inputs, int64_t index) {
  return contraction("bqhd,bkhd->bhqk", inputs, index);
}

static double complex einsum_shuffled(const pattern *inputs, int64_t index) {
  return contraction("aebf,dfce->abcd", inputs, index);
}

static double complex einsum_tucker(const pattern *inputs, int64_t index) {
  return contraction("abc,ia,jb,kc->ijk", inputs, index);
}

/* How often an element of the period is among the first `count`. */
static int64_t occurrences(const pattern *x, int64_t element, int64_t count) {
  return count / x->period + (element < count % x->period);
}

/* Bisects for the least value that has more than `index` elements at or below it. */
static double complex sort(const pattern *x, int64_t index) {
  double low = -2, high = 2;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    int64_t below = 0;
    for (int64_t i = 0; i < x->period; i++)
      below += (double)x->values[i] <= middle ? occurrences(x, i, x->count) : 0;
    *(below > index ? &high : &low) = middle;
  }
  return high;
}

static double complex cumsum(const pattern *x, int64_t index) {
  double total = 0;
  for (int64_t i = 0; i < x->period; i++)
    total += (double)x->values[i] * (double)occurrences(x, i, index + 1);
  return total;
}

/* The poles have size 1/2, so what came more than MEMORY samples before has died away. */
static double complex lfilter(const pattern *x, int64_t index) {
  enum { MEMORY = 64 };
  const int64_t column = index % x->columns;
  double y = 0, first = 0, second = 0;
  for (int64_t i = index - (column < MEMORY ? column : MEMORY); i <= index; i++) {
    y = 0.5 * at(x, i) + first;
    first = 0.375 * at(x, i) - 0.625 * y + second;
    second = 0.25 * at(x, i) - 0.25 * y;
  }
  return y;
}

const reference *find_reference(const char *workload_name) {
  static const reference references[] = {
      {"copy", identity, 1 << 20},
      {"quickstart_16", quickstart, 1 << 20},
      {"quickstart", quickstart, 1 << 20},
      {"blackscholes", blackscholes, 1 << 20},
      {"softmax", softmax, 1 << 15},
      {"layernorm", layernorm, 1 << 15},
      {"sum", sum_all, 1},
      {"colsum_sqdiff", colsum_sqdiff, 1 << 12},
      {"nearest", nearest, 1 << 14},
      {"transpose_add", transpose_add, 1 << 20},
      {"stencil", stencil, 1 << 20},
      {"fft", fft, 1 << 15},
      {"fft_filter", fft_filter, 64},
      {"resample", resample, 16},
      {"matmul_plain", matmul_plain, 1 << 14},
      {"matmul", matmul, 1 << 14},
      {"einsum_gemm", einsum_gemm, 1 << 14},
      {"einsum_thin", einsum_thin, 1 << 12},
      {"einsum_heads", einsum_heads, 1 << 20},
      {"einsum_shuffled", einsum_shuffled, 1 << 16},
      {"einsum_tucker", einsum_tucker, 16},
      {"sort", sort, 64},
      {"cumsum", cumsum, 1 << 10},
      {"lfilter", lfilter, 1 << 18},
  };
  for (size_t i = 0; i < sizeof references / sizeof references[0]; i++) {
    if (strcmp(references[i].workload, workload_name) == 0) return &references[i];
  }
  return NULL;
}

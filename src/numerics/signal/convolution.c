/* The three ways to convolve, and the choice among them. In each, `taps` is the smaller operand. */
#include "numerics/signal/convolution.h"

#include <math.h>

#include "expr/elementwise.h"
#include "expr/views.h"
#include "numerics/fft.h"
#include "numerics/reductions.h"
#include "numerics/signal/axes.h"

enum {
  LEAST_BLOCK = 1024,
  BLOCK_PER_TAP = 4, /* so at most a quarter of a block is overlap */
  LEAST_BLOCKS = 4,
  /* In a direct sum's multiply-adds: for each point and pass of the FFTs, and for their stages. */
  BUTTERFLY_COST = 6,
  LAUNCH_COST = 30000
};

#define FOR_EACH_AXIS(axis, axes)                                                              \
  for (int left = (int)(axes), (axis); left && ((axis) = __builtin_ctz((uint32_t)left), true); \
       left &= left - 1)

static int last_axis(uint32_t axes) { return 31 - __builtin_clz(axes); }

static double points_over(const int64_t *sizes, uint32_t axes) {
  double points = 1;
  FOR_EACH_AXIS(axis, axes) points *= (double)sizes[axis];
  return points;
}

static mci_node *directly(mci_node *signal, mci_node *taps, const mci_convolution_part *part) {
  const mc_shape sizes = mci_shape_of(taps);
  FOR_EACH_AXIS(axis, part->axes) {
    const int64_t overlap = sizes.dim[axis] - 1;
    signal =
        mci_zero_extended(signal, axis, part->first[axis] - overlap, part->count[axis] + overlap);
  }
  FOR_EACH_AXIS(axis, part->axes) {
    signal = mci_sliding_window(signal, axis, sizes.dim[axis], 1);
    taps = mci_sliding_window(mci_flip(taps, axis), axis, sizes.dim[axis], 1);
  }
  mci_node *products = mci_binary(MCI_OP_MUL, signal, taps);
  if (!products) return NULL;
  const uint32_t added = mci_all_axes(products) >> sizes.rank << sizes.rank;
  return mci_remove_axes(mci_reduce(MCI_SUM, products, added), added);
}

/* The shortest circular convolution that wraps nothing into the part, rounded up to a length that
 * is rich in twos: the libraries are much quicker at those than at others with small factors. */
static int64_t circular_length(const mci_node *signal, const mci_node *taps,
                               const mci_convolution_part *part, int axis) {
  const int64_t full = signal->shape[axis] + taps->shape[axis] - 1;
  const int64_t least =
      mci_max(mci_max(part->first[axis] + part->count[axis], full - part->first[axis]), 1);
  int64_t unit = 1;
  while (least / unit > 16) unit *= 2;
  return unit * mci_fast_length(mci_divide_up(least, unit));
}

static mci_node *spectrum_of(mci_node *values, uint32_t axes, const int64_t *lengths) {
  for (int axis = last_axis(axes); values && axis >= 0; axis--) {
    const mci_fft_kind kind = mci_is_complex(values->dtype) ? MCI_FORWARD : MCI_REAL_FORWARD;
    if (axes >> axis & 1) values = mci_fourier(kind, values, axis, lengths[axis]);
  }
  return values;
}

static mci_node *circular(mci_node *signal, mci_node *taps, uint32_t axes, const int64_t *lengths) {
  if (!signal || !taps) return NULL;
  /* The taps come first, so that their stages do not part those of the signal's chain. */
  mci_node *response = spectrum_of(mci_scaled(taps, 1 / points_over(lengths, axes)), axes, lengths);
  mci_node *values = mci_binary(MCI_OP_MUL, response, spectrum_of(signal, axes, lengths));
  FOR_EACH_AXIS(axis, axes) {
    const bool real = axis == last_axis(axes) && !mci_is_complex(signal->dtype);
    values = mci_fourier(real ? MCI_REAL_BACKWARD : MCI_BACKWARD, values, axis, lengths[axis]);
  }
  return values;
}

static mci_node *circular_rows(mci_node *signal, mci_node *taps, int64_t length) {
  if (!signal || !taps) return NULL;
  const int last = signal->rank - 1;
  if (last > 1 && taps->count == taps->shape[last])
    return mci_from_rows(circular_rows(mci_as_rows(signal), mci_as_rows(taps), length), signal);
  int64_t lengths[MC_MAX_RANK] = {0};
  lengths[last] = length;
  return circular(signal, taps, 1U << last, lengths);
}

/* Overlap-save, along the last axis. */
static mci_node *in_blocks(mci_node *signal, mci_node *taps, int64_t first, int64_t count,
                           int64_t length) {
  if (!signal || !taps) return NULL;
  const int axis = signal->rank - 1;
  const int64_t overlap = taps->shape[axis] - 1, hop = length - overlap;
  const int64_t blocks = mci_divide_up(count, hop);
  signal = mci_zero_extended(signal, axis, first - overlap, blocks * hop + overlap);
  mci_node *results = circular_rows(mci_sliding_window(signal, axis, length, hop),
                                    mci_insert_axis(taps, axis), length);
  results = mci_zero_extended(results, axis + 1, overlap, hop);
  if (!results) return NULL;
  mc_shape shape = mci_shape_of(results);
  shape.dim[axis] = blocks * hop;
  return mci_resize_axis(mci_reshape(results, axis + 1, shape.dim), axis, count);
}

typedef struct {
  int64_t lengths[MC_MAX_RANK];
  bool in_blocks;
  double cost;
} fft_way;

static fft_way plan_ffts(const mci_node *signal, const mci_node *taps,
                         const mci_convolution_part *part) {
  fft_way way = {0};
  FOR_EACH_AXIS(axis, part->axes) way.lengths[axis] = circular_length(signal, taps, part, axis);
  const int axis = last_axis(part->axes);
  double points = points_over(way.lengths, part->axes);
  int64_t block = LEAST_BLOCK;
  while (block / BLOCK_PER_TAP < taps->shape[axis] && block < way.lengths[axis]) block *= 2;
  way.in_blocks = part->axes == 1U << axis && way.lengths[axis] / LEAST_BLOCKS >= block;
  if (way.in_blocks) {
    way.lengths[axis] = block;
    points = (double)part->count[axis] * (double)block / (double)(block - taps->shape[axis] + 1);
  }
  way.cost = BUTTERFLY_COST * points * log2(points_over(way.lengths, part->axes)) + LAUNCH_COST;
  return way;
}

static mci_node *by_fft(mci_node *signal, mci_node *taps, const mci_convolution_part *part,
                        const fft_way *way) {
  const int axis = last_axis(part->axes), last = signal->rank - 1;
  if (part->axes != 1U << axis) {
    mci_node *values = circular(signal, taps, part->axes, way->lengths);
    FOR_EACH_AXIS(each, part->axes) {
      values = mci_zero_extended(values, each, part->first[each], part->count[each]);
    }
    return values;
  }
  const int64_t first = part->first[axis], count = part->count[axis], length = way->lengths[axis];
  signal = mci_move_axis(signal, axis, last);
  taps = mci_move_axis(taps, axis, last);
  mci_node *values =
      way->in_blocks ? in_blocks(signal, taps, first, count, length)
                     : mci_zero_extended(circular_rows(signal, taps, length), last, first, count);
  return mci_move_axis(values, last, axis);
}

static mc_status find_shape(const mci_node *a, const mci_node *b, const mci_convolution_part *part,
                            mc_shape *shape) {
  *shape = mci_shape_of(a);
  for (int axis = 0; axis < a->rank; axis++) {
    const int64_t first = a->shape[axis], second = b->shape[axis];
    const bool convolved = part->axes >> axis & 1;
    if (!convolved && first != second && first != 1 && second != 1) {
      return mci_fail(MC_ERROR_SHAPE, "cannot broadcast %s with %s on axis %d", MCI_SHOW(a),
                      MCI_SHOW(b), axis);
    }
    shape->dim[axis] = convolved ? part->count[axis] : first == 1 ? second : first;
  }
  return MC_OK;
}

mci_node *mci_convolve_part(mci_node *a, mci_node *b, const mci_convolution_part *part,
                            mci_convolution_method method) {
  mc_shape shape;
  if (!a || !b || find_shape(a, b, part, &shape) != MC_OK) return NULL;
  const mc_dtype dtype = mci_promote(a->dtype, b->dtype);
  if (!mci_is_inexact(dtype) && method == MCI_BY_FFT) {
    return mci_fail_null(MC_ERROR_DTYPE, "an FFT is not exact for %s: cast an operand to MC_F64",
                         mc_dtype_name(dtype));
  }
  if (a->count == 0 || b->count == 0 || points_over(part->count, part->axes) == 0)
    return mci_filled(dtype, shape.rank, shape.dim, 0);
  const mc_dtype working = dtype == MC_BOOL ? MC_I64 : mci_working_dtype(dtype);
  const bool swapped = points_over(a->shape, part->axes) < points_over(b->shape, part->axes);
  mci_node *signal = mci_cast(swapped ? b : a, working), *taps = mci_cast(swapped ? a : b, working);
  if (!signal || !taps) return NULL;

  const fft_way way = plan_ffts(signal, taps, part);
  /* Complex products take four multiply-adds, and complex FFTs twice the time of real ones. */
  const double direct_cost = points_over(part->count, part->axes) *
                             points_over(taps->shape, part->axes) * (mci_is_complex(dtype) ? 2 : 1);
  if (method == MCI_BY_SIZE && mci_is_inexact(dtype) && way.cost < direct_cost) method = MCI_BY_FFT;
  return mci_cast(
      method == MCI_BY_FFT ? by_fft(signal, taps, part, &way) : directly(signal, taps, part),
      dtype);
}

#include "exec/host/matmul.h"

#include <string.h>

#include "core/dtype.h"
#include "core/shape.h"
#include "exec/host/blas.h"
#include "exec/host/parallel.h"

/* Work is counted in real multiply-adds. Reading or writing a real element is worth several. */
enum {
  GRAIN_WORK = 1 << 18,
  TINY_WORK = 1 << 14,
  CALL_WORK = 2048,
  ELEMENT_WORK = 8,
  TILE_MULTIPLE = 16
};

typedef struct {
  const mci_matmul *matmul;
  const mci_matmul_arguments *arguments;
  int64_t tile_rows, tile_columns;
  int64_t down, across; /* tiles in each product */
} tiling;

static double tile_work(const tiling *tiles) {
  const double m = (double)tiles->tile_rows, n = (double)tiles->tile_columns;
  const double k = (double)tiles->matmul->k, parts = mci_is_complex(tiles->matmul->dtype) ? 2 : 1;
  return CALL_WORK + parts * (parts * m * n * k + ELEMENT_WORK * (m * k + k * n + m * n));
}

static int64_t tile_side(int64_t size, int64_t pieces) {
  return mci_min(size, mci_divide_up(mci_divide_up(size, pieces), TILE_MULTIPLE) * TILE_MULTIPLE);
}

static tiling cut(tiling tiles, int64_t down, int64_t across) {
  tiles.tile_rows = tile_side(tiles.matmul->m, down);
  tiles.tile_columns = tile_side(tiles.matmul->n, across);
  tiles.down = mci_divide_up(tiles.matmul->m, tiles.tile_rows);
  tiles.across = mci_divide_up(tiles.matmul->n, tiles.tile_columns);
  return tiles;
}

static double longest_share(const tiling *tiles, int64_t products, int threads) {
  return tile_work(tiles) * (double)mci_divide_up(products * tiles->down * tiles->across, threads);
}

/* Tries the grids whose tiles go evenly into the threads. Each tile packs its own inputs, so whole
 * products win in a large batch, and otherwise the squarest tiles do. */
static tiling choose_tiles(const tiling *whole, int64_t products, int threads) {
  tiling best = *whole;
  if (tile_work(whole) < 2 * GRAIN_WORK) return best;
  for (int down = threads; down >= 1; down--) {
    if (threads % down) continue;
    for (int across = 1; down * across <= threads; across++) {
      if (threads % (down * across)) continue;
      const tiling tried = cut(*whole, down, across);
      if (longest_share(&tried, products, threads) < longest_share(&best, products, threads))
        best = tried;
    }
  }
  return best;
}

/* Each gemm takes a lock for its buffer, and threads with tiny ones would only queue for it. */
static int useful_threads(const tiling *whole, int threads) {
  if (whole->tile_rows > 1 && whole->tile_columns > 1 && tile_work(whole) < TINY_WORK) return 1;
  return (int)mci_min(threads, mci_blas_max_threads());
}

/* Part of a row, and the distance between its elements. */
typedef struct {
  const void *first;
  int64_t stride;
} run;

/* to = factor * from, or with `adds` to += factor * from. They may be the same. */
#define DEFINE_SCALING(name, T) /* NOLINTBEGIN(bugprone-macro-parentheses) */                 \
  static void name(T *to, run from, int64_t count, int parts, mci_scalar factor, bool adds) { \
    const T *values = from.first, real = (T)factor.real, imag = (T)factor.imag;               \
    if (factor.dtype == MC_F64 && from.stride == 1 && !adds) {                                \
      for (int64_t i = 0; i < count * parts; i++) to[i] = real * values[i];                   \
      return;                                                                                 \
    }                                                                                         \
    for (int64_t i = 0; i < count; i++, to += parts) {                                        \
      const T *value = values + i * from.stride * parts;                                      \
      T scaled[2] = {real * value[0], real * value[parts - 1]};                               \
      if (factor.dtype != MC_F64) scaled[0] -= imag * value[1], scaled[1] += imag * value[0]; \
      for (int part = 0; part < parts; part++)                                                \
        to[part] = adds ? to[part] + scaled[part] : scaled[part];                             \
    }                                                                                         \
  } /* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_SCALING(scale_singles, float)
DEFINE_SCALING(scale_doubles, double)

static void scale(mc_dtype dtype, void *to, run from, int64_t count, mci_scalar factor, bool adds) {
  const int parts = mci_is_complex(dtype) ? 2 : 1;
  if (mci_real_dtype(dtype) == MC_F32) {
    scale_singles(to, from, count, parts, factor, adds);
  } else {
    scale_doubles(to, from, count, parts, factor, adds);
  }
}

static mci_blas_tile part_of(const mci_matmul *matmul, mci_blas_tile whole, int64_t row,
                             int64_t column, int64_t rows, int64_t columns) {
  const int64_t *leading = matmul->leading, bytes = mci_dtype_bytes(matmul->dtype);
  return (mci_blas_tile){
      (int)mci_min(rows, whole.m - row),
      (int)mci_min(columns, whole.n - column),
      whole.left + row * (matmul->transposed[MCI_LEFT] ? 1 : leading[MCI_LEFT]) * bytes,
      whole.right + column * (matmul->transposed[MCI_RIGHT] ? leading[MCI_RIGHT] : 1) * bytes,
      whole.product + (row * whole.leading + column) * bytes,
      whole.leading};
}

/* For an alpha that BLAS would not apply as written: the bare product goes through the stack. */
__attribute__((noinline)) static void multiply_then_scale(const mci_matmul *matmul,
                                                          const mci_blas_tile *tile,
                                                          const mci_factors *factors) {
  enum { SIDE = 48 };
  mc_c128 space[SIDE * SIDE];
  const int64_t bytes = mci_dtype_bytes(matmul->dtype);
  for (int64_t top = 0; top < tile->m; top += SIDE) {
    for (int64_t first = 0; first < tile->n; first += SIDE) {
      const mci_blas_tile part = part_of(matmul, *tile, top, first, SIDE, SIDE);
      const mci_blas_tile bare = {part.m, part.n, part.left, part.right, (char *)space, SIDE};
      mci_blas_multiply(matmul, &bare, mci_real_scalar(1), false);
      for (int64_t row = 0; row < part.m; row++) {
        scale(matmul->dtype, part.product + row * part.leading * bytes,
              (run){bare.product + row * SIDE * bytes, 1}, part.n, factors->alpha, factors->adds);
      }
    }
  }
}

/* BLAS would spend a pass of its own on beta, so this one costs nothing more. */
static void start_from_addend(const mci_matmul *matmul, const mci_blas_tile *tile,
                              const char *addend, mci_scalar beta) {
  if (addend == tile->product && beta.dtype == MC_F64 && beta.real == 1) return;
  const int64_t bytes = mci_dtype_bytes(matmul->dtype);
  for (int64_t row = 0; row < tile->m; row++) {
    scale(matmul->dtype, tile->product + row * tile->leading * bytes,
          (run){addend + row * matmul->addend_rows * bytes, matmul->addend_columns}, tile->n, beta,
          false);
  }
}

static void multiply_tile(const tiling *tiles, int64_t number) {
  const mci_matmul *matmul = tiles->matmul;
  const int64_t bytes = mci_dtype_bytes(matmul->dtype);
  const int64_t column = number % tiles->across * tiles->tile_columns;
  const int64_t row = number / tiles->across % tiles->down * tiles->tile_rows;
  char *matrices[MCI_MATRICES];
  memcpy(matrices, tiles->arguments->matrices, sizeof matrices);
  int64_t rest = number / (tiles->across * tiles->down);
  for (int axis = matmul->batch_rank - 1; axis >= 0; axis--) {
    const int64_t index = rest % matmul->batch[axis].size;
    rest /= matmul->batch[axis].size;
    for (int i = 0; i < MCI_MATRICES; i++)
      matrices[i] += index * matmul->batch[axis].stride[i] * bytes;
  }
  const mci_blas_tile whole = {(int)matmul->m,        (int)matmul->n,
                               matrices[MCI_LEFT],    matrices[MCI_RIGHT],
                               matrices[MCI_PRODUCT], (int)matmul->leading[MCI_PRODUCT]};
  const mci_blas_tile tile =
      part_of(matmul, whole, row, column, tiles->tile_rows, tiles->tile_columns);
  const mci_factors *factors = &tiles->arguments->factors;
  if (factors->adds) {
    const int64_t offset = row * matmul->addend_rows + column * matmul->addend_columns;
    start_from_addend(matmul, &tile, matrices[MCI_ADDEND] + offset * bytes, factors->beta);
  }
  if (mci_is_ordinary_factor(factors->alpha)) {
    mci_blas_multiply(matmul, &tile, factors->alpha, factors->adds);
  } else {
    multiply_then_scale(matmul, &tile, factors);
  }
}

static void multiply_tiles(const void *context, int64_t begin, int64_t end) {
  const int saved = mci_blas_enter();
  for (int64_t tile = begin; tile < end; tile++) multiply_tile(context, tile);
  mci_blas_leave(saved);
}

/* OpenBLAS is linked, so there is nothing to load. */
mc_status mci_host_load_matmul(mci_device *device) {
  (void)device;
  return MC_OK;
}

mc_status mci_host_matmul(const mci_executor *executor, const mci_matmul *matmul,
                          const mci_matmul_arguments *arguments) {
  int64_t products = 1;
  for (int axis = 0; axis < matmul->batch_rank; axis++) products *= matmul->batch[axis].size;
  const tiling whole = {matmul, arguments, matmul->m, matmul->n, 1, 1};
  const int threads = useful_threads(&whole, executor->threads);
  const tiling tiles = choose_tiles(&whole, products, threads);
  const int64_t grain = (int64_t)(GRAIN_WORK / tile_work(&tiles)) + 1;
  mci_parallel_for(threads, products * tiles.down * tiles.across, grain, multiply_tiles, &tiles);
  return MC_OK;
}

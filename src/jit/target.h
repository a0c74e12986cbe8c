/* What the compiler needs to know of an executor, and what it hands over for each stage. */
#ifndef MATC_JIT_TARGET_H
#define MATC_JIT_TARGET_H

#include "expr/node.h"
#include "jit/factors.h"
#include "jit/preferences.h"

/* Transforms of one length, unscaled. Strides count each side's own elements, and may be negative
 * or, for the input, zero. Batch axes are merged where they can be, none has size 1, and they run
 * from the largest input stride to the smallest. Input and output never overlap. Only
 * MCI_REAL_BACKWARD may destroy its input, whose DC and Nyquist terms are real.
 * Unused bytes are zero, so the struct can serve as a key. */
typedef struct {
  mci_fft_kind kind;
  mc_dtype precision; /* MC_F32 or MC_F64 */
  int aligned;        /* both first elements are on 16-byte boundaries */
  int batch_rank;
  int64_t length; /* of the real or complex signal, at least 2; a half spectrum has length/2 + 1 */
  int64_t input_stride, output_stride;
  struct {
    int64_t size, input_stride, output_stride;
  } batch[MC_MAX_RANK];
} mci_fft;

enum { MCI_LEFT, MCI_RIGHT, MCI_ADDEND, MCI_PRODUCT, MCI_MATRICES };

/* product[m, n] = alpha left[m, k] right[k, n] + beta addend[m, n]. Sizes are from 1 to INT_MAX.
 * Each matrix but the addend is as BLAS wants it: element (i, j) is at i * leading + j, or if
 * transposed at j * leading + i, with `leading` valid even where a size is 1. The product is not
 * transposed, and overlaps nothing unless it is the addend. Batch axes are merged where they can be
 * and none has size 1; an input's batch stride may be 0. */
typedef struct {
  mc_dtype dtype;       /* a float or complex one; a half only on CUDA */
  mc_dtype input_dtype; /* of left and right: the same, or on CUDA a half where that is f32 */
  mci_compute compute;
  bool swapped; /* Left and right have changed places, which transposes the product. */
  bool has_addend;
  const mci_factor_formulas *factors; /* or NULL */
  int batch_rank;
  int64_t m, n, k;
  bool transposed[MCI_MATRICES];
  int64_t leading[MCI_MATRICES];
  int64_t addend_rows, addend_columns; /* its strides, which may be anything */
  struct {
    int64_t size, stride[MCI_MATRICES]; /* never negative */
  } batch[MC_MAX_RANK];
} mci_matmul;

static inline int mci_after_swap(const mci_matmul *matmul, int which) {
  return matmul->swapped && which <= MCI_RIGHT ? MCI_LEFT + MCI_RIGHT - which : which;
}

/* A kernel is a function named matc_kernel, whose arguments are 64-bit words. */
#define MCI_KERNEL_NAME "matc_kernel"

/* On the host it is given the words as an array, and does units `begin` up to `end` of its work. */
typedef void mci_host_kernel(const uint64_t *arguments, int64_t begin, int64_t end);

typedef struct {
  int64_t units, grain;       /* host: a thread is worth waking for `grain` units or more */
  unsigned grid[3], block[3]; /* CUDA: each word is one parameter, in its low bytes */
} mci_launch;

typedef enum { MCI_HOST_DIALECT, MCI_CUDA_DIALECT } mci_dialect;

typedef struct {
  mci_dialect dialect;
  int vector_bytes;    /* on the host: 16, 32 or 64 */
  int64_t block_bytes; /* of a temporary that stays in a core's cache; 0 to make no chains */
  /* Whether the library can work on this layout in place of a copy. It must take aligned data
   * that is dense with the transformed axis last. */
  bool (*takes_fft)(const mci_fft *);
  mci_preferences preferences;
} mci_target;

#endif

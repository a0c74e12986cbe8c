/* The ways in which the host hands a batch of transforms to FFTW. Which one is taken, and how it
 * cuts the work, depends only on the problem, so results are the same for any number of threads. */
#ifndef MATC_EXEC_HOST_FFT_METHODS_H
#define MATC_EXEC_HOST_FFT_METHODS_H

#include "core/dtype.h"
#include "exec/backend.h"
#include "exec/host/twiddles.h"

/* The first member of each method's plan. */
typedef struct mci_host_fft_plan mci_host_fft_plan;
struct mci_host_fft_plan {
  mci_fft_plan base;
  size_t thread_bytes; /* The scratch has this much for each thread that the plan can use. */
  void (*run)(const mci_host_fft_plan *, int threads, void *input, void *output, char *scratch);
};

/* fft_direct.c: FFTW works on the rows where they lie. */
mc_status mci_plan_direct_fft(const mci_fft *fft, mci_host_fft_plan **plan);

/* fft_tiled.c: neighbouring rows are copied to a dense tile, transformed there and copied out, so
 * the output may be the input. With twiddles, which must outlive the plan, each result is
 * multiplied by the factors for its place on the last batch axis. */
mc_status mci_plan_tiled_fft(const mci_fft *fft, const mci_twiddles *twiddles,
                             mci_host_fft_plan **plan);

/* fft_split.c: a long transform is two batches of short ones. A real signal must be contiguous. */
bool mci_can_split_fft(const mci_fft *fft);
mc_status mci_plan_split_fft(const mci_fft *fft, mci_host_fft_plan **plan);

typedef struct {
  int64_t input, output;
} mci_fft_sides;

static inline mci_fft_sides mci_fft_element_bytes(const mci_fft *fft) {
  const int64_t real = mci_dtype_bytes(fft->precision);
  return (mci_fft_sides){fft->kind == MCI_REAL_FORWARD ? real : 2 * real,
                         fft->kind == MCI_REAL_BACKWARD ? real : 2 * real};
}

/* The elements in one row. */
static inline mci_fft_sides mci_fft_row_elements(const mci_fft *fft) {
  const int64_t half = fft->length / 2 + 1;
  return (mci_fft_sides){fft->kind == MCI_REAL_BACKWARD ? half : fft->length,
                         fft->kind == MCI_REAL_FORWARD ? half : fft->length};
}

static inline int64_t mci_fft_rows(const mci_fft *fft) {
  int64_t rows = 1;
  for (int axis = 0; axis < fft->batch_rank; axis++) rows *= fft->batch[axis].size;
  return rows;
}

/* In bytes, with the rows numbered along the last batch axis first. */
static inline mci_fft_sides mci_fft_row_offsets(const mci_fft *fft, int64_t row) {
  const mci_fft_sides bytes = mci_fft_element_bytes(fft);
  mci_fft_sides offsets = {0};
  for (int axis = fft->batch_rank - 1; axis >= 0; axis--) {
    const int64_t index = row % fft->batch[axis].size;
    row /= fft->batch[axis].size;
    offsets.input += index * fft->batch[axis].input_stride * bytes.input;
    offsets.output += index * fft->batch[axis].output_stride * bytes.output;
  }
  return offsets;
}

#endif

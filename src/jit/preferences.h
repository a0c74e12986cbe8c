/* What a plan's maker has asked for. All zeros is what mc_run gets. */
#ifndef MATC_JIT_PREFERENCES_H
#define MATC_JIT_PREFERENCES_H

#include <matc/types.h>

/* The least precision that matrix products may work in. */
typedef enum {
  MCI_COMPUTE_DEFAULT,
  MCI_COMPUTE_F16,
  MCI_COMPUTE_BF16,
  MCI_COMPUTE_TF32,
  MCI_COMPUTE_F32,
  MCI_COMPUTE_F64
} mci_compute;

typedef struct {
  mci_compute compute;
  /* If not 0, stages that can are run in at least this many batches, to save memory. */
  int64_t batches;
  /* On CUDA: doubles or halves, so many times, what a thread keeps in flight. */
  int unrolling;
} mci_preferences;

static inline int mci_unrolled(const mci_preferences *preferences, int usual) {
  const int shift = preferences->unrolling, ways = shift < 0 ? usual >> -shift : usual << shift;
  return ways ? ways : 1;
}

#endif

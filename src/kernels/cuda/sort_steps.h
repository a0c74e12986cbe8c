/* What the kernel of sort.h and its launcher agree on. */
#ifndef MATC_KERNELS_CUDA_SORT_STEPS_H
#define MATC_KERNELS_CUDA_SORT_STEPS_H

enum {
  MCI_SORT_THREADS = 256,
  MCI_SORT_ITEMS = 8,
  MCI_SORT_TILE = MCI_SORT_THREADS * MCI_SORT_ITEMS
};

/* Each step is a launch, so no block waits for another. The last two repeat until a row is one run.
 */
enum {
  MCI_SORT_TILES, /* A block sorts a tile in shared memory. */
  MCI_SPLIT_RUNS, /* A thread finds which elements of two runs make up one tile of their merge. */
  MCI_MERGE_RUNS  /* A block merges those. */
};

#endif

/* A stage's loops, with some of them cut in two; see refine.c. */
#ifndef MATC_JIT_REFINE_H
#define MATC_JIT_REFINE_H

#include "jit/place.h"

typedef struct {
  int count, original_count;
  int64_t extent[MCI_MAX_LOOPS];
  uint64_t inner, whole; /* as bits: those that are reduced, and those that may not be cut */
  /* Of each added loop: the one that it was cut from and runs inside, and its extent then. */
  int parent[MCI_MAX_LOOPS];
  int64_t length[MCI_MAX_LOOPS];
} mci_refinement;

/* Cuts one more loop, if that might spare the division of a derived variable. */
bool mci_refine_for(const mci_places *places, mci_refinement *loops, int64_t variable);

/* An index of the original loops, in terms of the refined ones. */
int mci_refined_index(mci_places *places, const mci_refinement *loops, int index);

#endif

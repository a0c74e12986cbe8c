/* The procedure `sampling`, which is cuRAND's. Its one output is u32, and it has no input arrays.
 */
#ifndef MATC_GENERATORS_SAMPLING_H
#define MATC_GENERATORS_SAMPLING_H

#include "expr/evaluate.h"

/* Its settings. */
enum { MCI_SAMPLING_KIND, MCI_SAMPLING_UNSEEDED };

typedef enum {
  MCI_SOBOL,  /* from the number of the first point, to [dimensions, points] */
  MCI_POISSON /* from a random node and the f64 mean */
} mci_sampling_kind;

/* The seed for cuRAND, given the words of that random node. */
uint64_t mci_sampling_seed(const mci_word *words, bool unseeded);

#endif

/* The table of features, the setting that turns them off, and the macros that kernels test. */
#ifndef MATC_EXEC_FEATURES_H
#define MATC_EXEC_FEATURES_H

#include <matc/device.h>

#include "core/text.h"

typedef struct {
  uint64_t bit;
  const char *name, *macro;
  uint64_t needs; /* Without each of these, which are earlier rows, it is off too. */

  /* On the host only the compiler knows what its options allow, so its preprocessor decides. */
  const char *condition;
  const char *off_option; /* keeps the compiler from using it of its own accord */

  mc_exec_kind target;
  int least_capability; /* on CUDA; 80 for compute capability 8.0 */
} mci_feature;

extern const mci_feature mci_features[];
extern const size_t mci_feature_count;

/* The target's features that MATC_DISABLE leaves on, whether or not the device has them. The
 * setting is read once. If it has an unknown name, this fails and gives none. */
mc_status mci_allowed_features(mc_exec_kind target, uint64_t *features);

/* Defines every MC_TARGET_ and MC_HAS_ macro as 0 or 1. It starts each kernel's source. */
void mci_print_feature_macros(mci_text *source, mc_exec_kind target, uint64_t features);

/* Each name after a space. */
void mci_print_feature_names(mci_text *text, uint64_t features);

#endif

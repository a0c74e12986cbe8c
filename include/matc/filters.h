/* Filters, interpolation and polynomials. */
#ifndef MATC_FILTERS_H
#define MATC_FILTERS_H

#include "keywords.h"

/* mc_lfilter(b, a, x, options...) and mc_sosfilt(sos, x, options...) filter along an axis, which is
 * a bare integer or MC_AXIS(k), or else the last. They start at rest, or from MC_ZI(state). */
#define mc_lfilter(...) MCI_FILTER_3("lfilter", __VA_ARGS__, MC_NO_OPTION)
#define mc_sosfilt(...) MCI_FILTER_2("sosfilt", __VA_ARGS__, MC_NO_OPTION)

typedef struct mc_filtered {
  mc_expr y, zf; /* the output, and the state after the last sample */
  mc_expr reserved[2];
} mc_filtered;

/* mc_lfilter_with_state(b, a, x, zi, options...) and mc_sosfilt_with_state(sos, x, zi, options...)
 * give an mc_filtered. The states have SciPy's shapes.
 *
 *   mc_filtered f = mc_sosfilt_with_state(sos, block, state);
 *   mc_run_all(exec, mc_together(mc_assign(out, f.y), mc_assign(state, f.zf))); */
#define mc_lfilter_with_state(...) \
  mci_filtered(MCI_FILTER_4("lfilter_with_state", __VA_ARGS__, MC_NO_OPTION))
#define mc_sosfilt_with_state(...) \
  mci_filtered(MCI_FILTER_3("sosfilt_with_state", __VA_ARGS__, MC_NO_OPTION))

/* The rest is private. */
#define MCI_FILTER_2(name, a, b, ...) MCI_BUILD(name, MCI_OPERANDS(a, b), MCI_OPTIONS(__VA_ARGS__))
#define MCI_FILTER_3(name, a, b, c, ...) \
  MCI_BUILD(name, MCI_OPERANDS(a, b, c), MCI_OPTIONS(__VA_ARGS__))
#define MCI_FILTER_4(name, a, b, c, d, ...) \
  MCI_BUILD(name, MCI_OPERANDS(a, b, c, d), MCI_OPTIONS(__VA_ARGS__))

static inline mc_filtered mci_filtered(mc_expr both) {
  const mc_filtered filtered = {mc_result(both, 0), mc_result(both, 1), {{0}, {0}}};
  return filtered;
}

#endif

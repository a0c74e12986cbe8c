/* The statistics' macros, from C. tests/numpy checks their values. */
#include <math.h>

#include "support/scenario.h"

SCENARIO(Statistics, EachMacroBuilds) {
  const mc_tensor x = mc_temp(mc_new(MC_F32, MC_SHAPE(2, 3)));
  const mc_expr rows[] = {mc_var(x, 1, MC_DDOF(1)),
                          mc_std(x, 1),
                          mc_count_nonzero(x, 1),
                          mc_nansum(x, 1),
                          mc_nanmean(x, 1),
                          mc_logsumexp(x, 1),
                          mc_norm(x, MC_AXIS(1), MC_ORD(1)),
                          mc_vector_norm(x, MC_AXIS(1), MC_ORD(INFINITY))};
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) CHECK(mc_count(rows[i]) == 2);
  CHECK(mc_count(mc_softmax(x, -1)) == 6 && mc_count(mc_log_softmax(x)) == 6);
  CHECK(mc_count(mc_normalize(x, MC_ZSCORE)) == 6);
  CHECK(mc_count(mc_cov(x)) == 4 && mc_count(mc_corrcoef(x, MC_ROWVAR(false))) == 9);
  CHECK(mc_rank(mc_matrix_norm(x, MC_FROBENIUS)) == 0 && mc_rank(mc_trace(x, MC_OFFSET(1))) == 0);
  CHECK(mc_count(MC(std(x, 0, MC_DDOF(1)) * normalize(x, MC_ORD(1)), x)) == 6);
  CHECK_FAILS(mc_rank(mc_normalize(x, MC_LINEAR)), OPTION, "does not take MC_LINEAR");
}

SCENARIO(Statistics, AHistogramsRangeAndCountsSeeOneDraw) {
  const mc_histogram_result h = mc_histogram(mc_random(MC_F32, MC_SHAPE(1000)), MC_BINS(4));
  const mc_tensor counts = mc_temp(mc_eval(exec, h.hist));
  CHECK(mc_item(mc_sum(counts)) == 1000 && mc_count(h.bin_edges) == 5);
  CHECK_FAILS(mc_rank(mc_histogram(counts, MC_BINS(0)).hist), VALUE, "mc_histogram");
  const mc_tensor tallied = mc_temp(mc_bincount(exec, mc_arange(MC_I32, 0, 3, 1), MC_MINLENGTH(5)));
  CHECK(mc_count(tallied) == 5 && mc_get(tallied, MC_AT(2)) == 1);
}

/* The filters' macros, and what tests/numpy cannot show: threads. */
#include "support/scenario.h"

SCENARIO(Filters, TheMacrosTakeTheirOptions) {
  const mc_expr x = mc_ones(MC_F32, MC_SHAPE(4, 30)), h = mc_firwin(MC_F32, 5, 0.5);
  const mc_expr sos = mc_ones(MC_F32, MC_SHAPE(3, 6));
  CHECK(mc_count(mc_firwin(MC_F32, 7, 100, MC_FS(1000), MC_PASS_ZERO(false), MC_SCALE(false))) ==
        7);
  CHECK(mc_count(mc_lfilter(h, 1, x)) == 120 && mc_count(mc_sosfilt(sos, x, 0, MC_ZI(1))) == 120);
  CHECK(mc_count(mc_lfilter_with_state(1, h, x, 0, MC_AXIS(0)).zf) == 120);
  CHECK(mc_count(mc_sosfilt_with_state(sos, x, 0).zf) == 24);
  CHECK(mc_count(mc_lfilter_zi(h, 1)) == 4 && mc_count(mc_sosfilt_zi(sos)) == 6);
  CHECK(mc_size(mc_upfirdn(h, x, MC_UP(3), MC_DOWN(2)), 1) == 46);
  CHECK(mc_size(mc_resample_poly(x, 3, 2, MC_AXIS(1), MC_WINDOW(h)), 1) == 45);
  CHECK(mc_count(mc_channelize_poly(x, h, 8, 6)) == 160);
  CHECK(mc_count(mc_unwrap(x, MC_PERIOD(360))) == 120 && mc_count(mc_polyval(h, x)) == 120);
  CHECK(mc_count(mc_interp(x, h, h, MC_LEFT(0), MC_RIGHT(1))) == 120);
  CHECK(mc_count(mc_legendre(3, x)) == 120 && mc_count(mc_legendre(3, 0.5, MC_ORD(1))) == 1);
  CHECK(mc_count(MC(resample_poly(lfilter(h, 1, x), 1, 2), h, x)) == 60);
  CHECK_FAILS(mc_rank(mc_sosfilt_with_state(x, x, 0).y), SHAPE, "rows of 6");
}

SCENARIO(Filters, TheBitsDoNotDependOnTheThreads) {
  const mc_tensor sos = mc_temp(mc_array(MC_F32, MC_SHAPE(1, 6), 0.3, 0.2, 0.1, 1, -1.2, 0.7));
  const mc_tensor x =
      mc_temp(mc_eval(mc_host(), mc_random(MC_F32, MC_SHAPE(11, 9000), MC_UNIFORM, MC_SEED(1))));
  const mc_tensor alone = mc_temp(mc_eval(mc_host_threads(1), mc_sosfilt(sos, x)));
  CHECK(mc_array_equal(alone, mc_temp(mc_eval(mc_host_threads(3), mc_sosfilt(sos, x)))));
}

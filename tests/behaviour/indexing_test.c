/* The indexing macros, and what tests/numpy cannot show: threads, and tensors on the device. */
#include "support/scenario.h"

SCENARIO(Indexing, TheMacrosTakeTheirOptions) {
  const mc_tensor x = mc_temp(mc_array(MC_I32, MC_SHAPE(2, 3), 1, 2, 3, 4, 5, 6));
  const mc_tensor i = mc_temp(mc_array(MC_I32, MC_SHAPE(2, 1), -1, 0));
  const int64_t shapes[] = {
      mc_count(mc_take(x, i)), mc_count(mc_take(x, i, 0)), mc_count(mc_take(x, i, MC_AXIS(1))),
      mc_count(MC(take(x, i, 1), x, i)), mc_count(mc_take_along_axis(x, i, 0))};
  CHECK(shapes[0] == 2 && shapes[1] == 6 && shapes[2] == 4 && shapes[3] == 4 && shapes[4] == 6);
  mc_run_all(exec, mc_scatter(x, i, 10, MC_ADD), mc_scatter(x, i, 7, MC_MIN, MC_MASK(i)),
             mc_put_along_axis(x, i, 9, 1, MC_MAX));
  int32_t found[6];
  mc_read(x, found, 6);
  CHECK(found[0] == 11 && found[2] == 9 && found[3] == 9 && found[4] == 5 && found[5] == 7);
  CHECK_FAILS(mc_rank(mc_take(x, i, MC_ADD)), OPTION, "does not take MC_ADD");
  CHECK_FAILS(mc_run_all(exec, mc_scatter(x, i, 1, MC_MASK(mc_assign(x, 0)))), HANDLE, "statement");
}

SCENARIO(Indexing, TheRunOrTheFirstWaitReportsABadIndex) {
  const mc_tensor x = mc_temp(mc_array(MC_I32, MC_SHAPE(2), 5, 6));
  const mc_tensor out = mc_temp(mc_new(MC_I32, MC_SHAPE(2)));
  const mc_status ran = mc_run(exec, out, mc_take(x, x)), waited = mc_sync(exec);
  CHECK((exec.kind == MC_EXEC_CUDA ? waited : ran) == MC_ERROR_INDEX);
  scenario_check_error(MC_ERROR_INDEX, "for an axis of size 2", __FILE__, __LINE__ - 2);
}

SCENARIO(Indexing, WholeRowsAreTakenAndAdded) {
  const mc_tensor table = mc_temp(mc_new(MC_F32, MC_SHAPE(3, 20)));
  const mc_tensor rows =
      mc_temp(mc_array(MC_I64, MC_SHAPE(12), 0, 2, 2, 0, 2, 2, 2, 0, 2, 2, 2, 2));
  mc_run_all(exec, mc_scatter(table, rows, 1, MC_AXIS(0), MC_ADD));
  const mc_tensor taken = mc_temp(mc_eval(exec, mc_take(table, rows, 0)));
  CHECK(mc_get(taken, MC_AT(0, 19)) == 3 && mc_get(taken, MC_AT(11, 0)) == 9);
}

SCENARIO(Indexing, DoublesAddUp) {
  const mc_tensor sums = mc_temp(mc_array(MC_F64, MC_SHAPE(2), 0.5, 0));
  const mc_tensor bins = mc_temp(mc_array(MC_I32, MC_SHAPE(4), 0, 1, 0, 0));
  mc_run_all(exec, mc_scatter(sums, bins, 0.25, MC_ADD));
  CHECK(mc_get(sums, MC_AT(0)) == 1.25 && mc_get(sums, MC_AT(1)) == 0.25);
}

/* The sums are of floats, so any other order would change some bits. */
SCENARIO(Indexing, AScatterOnTheHostGivesTheBitsOfALoopWithAnyThreads) {
  enum { ROWS = 6, BINS = 5, TERMS = 40000 };
  static float terms[ROWS][TERMS];
  static int32_t bins[TERMS];
  float sums[ROWS][BINS] = {{0}};
  for (int k = 0; k < TERMS; k++) {
    bins[k] = k * 7 % 11 % BINS;
    for (int row = 0; row < ROWS; row++) {
      terms[row][k] = 1.0F / (float)(1 + (k + row) % 97);
      sums[row][bins[k]] += terms[row][k];
    }
  }
  const mc_tensor values = mc_temp(mc_wrap(&terms[0][0], MC_F32, MC_SHAPE(ROWS, TERMS)));
  const mc_tensor indices = mc_temp(mc_wrap(bins, MC_I32, MC_SHAPE(TERMS)));
  for (int threads = 1; threads <= 5; threads += 2) {
    float found[ROWS][BINS] = {{0}};
    const mc_tensor out = mc_wrap(&found[0][0], MC_F32, MC_SHAPE(ROWS, BINS));
    mc_run_all(mc_host_threads(threads), mc_scatter(out, indices, values, MC_AXIS(1), MC_ADD));
    mc_free(out);
    for (int k = 0; k < ROWS * BINS; k++)
      CHECK(found[k / BINS][k % BINS] == sums[k / BINS][k % BINS]);
  }
}

/* What a block inside its surface costs beside the same slice, as a plan on one thread of the host.
 * It fails if their results differ. */
#include <matc.h>
#include <stdio.h>
#include <stdlib.h>

#include "compare/median.h"
#include "compare/timing.h"

enum { ROUNDS = 5, TOP = 3, LEFT = 5, MARGIN = 40 };
enum { LOAD, STORE, TRANSPOSE, SUM, USES };

typedef struct {
  mc_plan *plan;
  int calls;
} job;

static void run_job(const void *context) {
  const job *work = context;
  for (int i = 0; i < work->calls; i++) mc_plan_run(work->plan);
}

static mc_tensor numbers(mc_dtype dtype, int64_t side, int seed) {
  mc_expr random = mc_random(MC_F32, MC_SHAPE(side, side), MC_RANGE(0, 100), MC_SEED(seed));
  return mc_temp(mc_eval(mc_host(), mc_cast(mc_floor(random), dtype)));
}

static bool compare(int use, mc_dtype dtype, int64_t side) {
  const mc_scope scope = mc_scope_begin();
  job jobs[2];
  mc_tensor results[2];
  for (int is_block = 0; is_block < 2; is_block++) {
    const mc_tensor surface = numbers(dtype, side + MARGIN, 1), dense = numbers(dtype, side, 2);
    const mc_expr window =
        is_block ? mc_block(surface, MC_AT(TOP, LEFT), MC_SHAPE(side, side))
                 : mc_slice(surface, MC_AT(TOP, LEFT), MC_AT(TOP + side, LEFT + side));
    const mc_expr statements[USES] = {mc_assign(dense, window), mc_assign(window, dense),
                                      mc_assign(dense, mc_transpose(window)),
                                      mc_assign(mc_index(dense, 0, 0), mc_sum(window, 1))};
    jobs[is_block] =
        (job){mc_plan_create(mc_host_threads(1), statements[use]), side < 100 ? 100 : 1};
    results[is_block] = use == STORE ? surface : dense;
  }
  double times[2][ROUNDS];
  for (int i = 0; i < 2 * ROUNDS; i++)
    times[i % 2][i / 2] =
        time_call(run_job, &jobs[i % 2], 0.02).median_ms * 1e3 / jobs[i % 2].calls;
  const double slice = median_of(times[0], ROUNDS), block = median_of(times[1], ROUNDS);
  printf(" %9.2f %5.2fx", block, block / slice);
  const bool same = mc_array_equal(results[0], results[1]);
  mc_plan_free(jobs[0].plan);
  mc_plan_free(jobs[1].plan);
  mc_scope_end(scope);
  return same;
}

int main(void) {
  const mc_dtype dtypes[] = {MC_F32, MC_U8};
  const int sides[] = {32, 256, 3000};
  bool same = true;
  puts("A block's microseconds, and their ratio to a slice's");
  printf("%8s %16s %16s %16s %16s\n", "", "load", "store", "transposed", "row sums");
  for (int i = 0; i < 6; i++) {
    printf("%-3s %4d", mc_dtype_name(dtypes[i / 3]), sides[i % 3]);
    for (int use = 0; use < USES; use++) same &= compare(use, dtypes[i / 3], sides[i % 3]);
    puts("");
  }
  if (!same) puts("A block's result differs from the slice's.");
  return same && mc_check() == MC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

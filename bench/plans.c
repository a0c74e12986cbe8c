/* What a plan saves on a small run, and what its runs take from the heap.
 * Usage: plans [SECONDS FOR EACH TIMING]. It fails if a run of generated kernels allocates. */
#include <inttypes.h>
#include <matc.h>
#include <stdio.h>
#include <stdlib.h>

#include "compare/heap.h"
#include "compare/median.h"
#include "compare/timing.h"

enum { ROUNDS = 9, CALLS = 100 };

typedef struct {
  mc_tensor a, b, c;
  mc_plan *plan;
} small;

static void by_formula(const void *context) {
  const small *run = context;
  const mc_tensor a = run->a, b = run->b;
  for (int i = 0; i < CALLS; i++) mc_run(mc_host(), run->c, MC(a*a + b/2.0 + abs(a), a, b));
}

static void by_plan(const void *context) {
  const small *run = context;
  for (int i = 0; i < CALLS; i++) mc_plan_run(run->plan);
}

static mc_tensor numbers(mc_dtype dtype, mc_shape shape) {
  return mc_temp(mc_eval(mc_host(), mc_cast(mc_random(MC_F32, shape), dtype)));
}

static void time_small_runs(double seconds) {
  const mc_shape shape = MC_SHAPE(16);
  const mc_tensor a = mc_temp(mc_placeholder(MC_F32, shape)),
                  b = mc_temp(mc_placeholder(MC_F32, shape)),
                  c = mc_temp(mc_placeholder(MC_F32, shape));
  const small run = {numbers(MC_F32, shape), numbers(MC_F32, shape), numbers(MC_F32, shape),
                     mc_plan_create(mc_host(), mc_assign(c, MC(a*a + b/2.0 + abs(a), a, b)))};
  mc_plan_bind(run.plan, a, run.a);
  mc_plan_bind(run.plan, b, run.b);
  mc_plan_bind(run.plan, c, run.c);
  double direct[ROUNDS], planned[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    direct[round] = time_call(by_formula, &run, seconds / ROUNDS).median_ms * 1e6 / CALLS;
    planned[round] = time_call(by_plan, &run, seconds / ROUNDS).median_ms * 1e6 / CALLS;
  }
  const double slow = median_of(direct, ROUNDS), fast = median_of(planned, ROUNDS);
  printf("16 elements: mc_run %.0f ns, mc_plan_run %.0f ns, %.2f times as fast\n", slow, fast,
         slow / fast);
  mc_plan_free(run.plan);
}

/* On one thread, since OpenMP allocates for a team of its own. The first run counts too. */
static int64_t count_allocations(const char *name, mc_tensor out, mc_expr value) {
  mc_plan *plan = mc_plan_create(mc_host_threads(1), mc_assign(out, value));
  const int64_t before = heap_allocations();
  for (int i = 0; i < 10; i++) mc_plan_run(plan);
  const int64_t allocations = heap_allocations() - before;
  printf("%s: %" PRId64 " allocations in a plan's first 10 runs\n", name, allocations);
  mc_plan_free(plan);
  return allocations;
}

int main(int argc, char **argv) {
  const mc_scope scope = mc_scope_begin();
  time_small_runs(argc > 1 ? strtod(argv[1], NULL) : 1);
  const mc_shape shape = MC_SHAPE(256, 256);
  const mc_tensor x = numbers(MC_F32, shape), z = numbers(MC_C64, shape);
  const mc_tensor fresh = mc_temp(mc_new(MC_F32, shape)), spectrum = mc_temp(mc_new(MC_C64, shape));
  const int64_t own = count_allocations("kernels and their temporaries", fresh,
                                        MC(transpose(fresh) + x - mean(x, 0), fresh, x));
#ifdef WITH_LIBRARIES
  count_allocations("FFTW", spectrum, mc_fft(z));
  count_allocations("OpenBLAS", spectrum, mc_matmul(z, z));
#else
  (void)z, (void)spectrum;
#endif
  mc_scope_end(scope);
  return mc_check() != MC_OK || own != 0;
}

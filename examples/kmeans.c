/* Finds clusters that were planted in noise, by Lloyd's algorithm.
 * Usage: kmeans [POINTS IN A CLUSTER] */
#include <matc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLUSTERS = 8, FEATURES = 16, MOST_ROUNDS = 50 };

/* From each of a to each of b. It fuses, so the differences are never stored. */
static mc_expr distances(mc_expr a, mc_expr b) {
  return MC(sum(abs2(expand_dims(a, 1) - b), 2), a, b);
}

/* Each next centre is the point farthest from those so far. */
static void spread_centres(mc_exec exec, mc_tensor centres, mc_tensor points) {
  mc_run(exec, centres, mc_index(points, 0, 0));
  for (int k = 1; k < CLUSTERS; k++) {
    mc_run(exec, mc_index(centres, 0, k),
           mc_take(points, mc_argmax(mc_min(distances(points, centres), MC_AXIS(1))), 0));
  }
}

static int fit(mc_exec exec, mc_tensor centres, mc_tensor points) {
  const mc_tensor labels =
      mc_temp(mc_eval(exec, mc_full(MC_I64, MC_SHAPE(mc_size(points, 0)), -1)));
  const mc_tensor sizes = mc_temp(mc_new(MC_F32, MC_SHAPE(CLUSTERS, 1)));
  const mc_tensor moved = mc_temp(mc_new(MC_I64, MC_SCALAR));
  const mc_expr nearest = mc_argmin(distances(points, centres), 1);
  const mc_expr round = mc_sequence(
      mc_together(mc_assign(moved, mc_count_nonzero(mc_ne(nearest, labels))),
                  mc_assign(labels, nearest)),
      mc_assign(sizes, 0), mc_assign(centres, 0), mc_scatter(sizes, labels, 1, MC_AXIS(0), MC_ADD),
      mc_scatter(centres, labels, points, MC_AXIS(0), MC_ADD),
      mc_div_assign(centres, mc_maximum(sizes, 1)));
  int rounds = 1;
  while (mc_run_all(exec, round) == MC_OK && mc_item(moved) > 0 && rounds < MOST_ROUNDS) rounds++;
  return rounds;
}

int main(int argc, char **argv) {
  const int64_t each = argc > 1 ? strtoll(argv[1], NULL, 10) : 50000;
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const mc_expr planted =
      mc_random(MC_F32, MC_SHAPE(CLUSTERS, FEATURES), MC_RANGE(-10, 10), MC_SEED(1));
  const mc_expr noise =
      mc_random(MC_F32, MC_SHAPE(each, CLUSTERS, FEATURES), MC_NORMAL, MC_SEED(2));
  const mc_tensor points =
      mc_temp(mc_eval(exec, mc_reshape(mc_add(planted, noise), MC_SHAPE(-1, FEATURES))));
  const mc_tensor centres = mc_temp(mc_new(MC_F32, MC_SHAPE(CLUSTERS, FEATURES)));

  spread_centres(exec, centres, points);
  const int rounds = fit(exec, centres, points);

  /* A cluster's mean misses its centre by about this much. */
  const double expected = sqrt((double)FEATURES / (double)each);
  const double worst = mc_item(mc_sqrt(mc_max(mc_min(distances(planted, centres), MC_AXIS(1)))));
  printf("After %d rounds, each planted centre has one within %.4f; noise alone gives %.4f\n",
         rounds, worst, expected);
  mc_scope_end(scope);
  return !(worst < 2 * expected) || rounds == MOST_ROUNDS || mc_check() != MC_OK;
}

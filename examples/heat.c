/* Heat on a square plate with cold edges, by a five-point stencil. The plate starts as one of the
 * stencil's own modes, which keeps its shape and decays by a known factor in each step.
 * Usage: heat [POINTS ALONG AN EDGE] [STEPS] */
#include <matc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double diffusion = 0.2; /* The scheme is stable up to 0.25. */

/* The inner points, moved by a row and a column. */
static mc_expr inner(mc_tensor plate, int down, int right) {
  return mc_slice(plate, MC_AT(1 + down, 1 + right), MC_AT(MC_END - 1 + down, MC_END - 1 + right));
}

static mc_expr step(mc_tensor to, mc_tensor from) {
  const mc_expr u = inner(from, 0, 0), north = inner(from, -1, 0), south = inner(from, 1, 0),
                west = inner(from, 0, -1), east = inner(from, 0, 1);
  return mc_assign(inner(to, 0, 0), MC(u + diffusion * (north + south + west + east - 4*u), u, north, south, west, east, diffusion));
}

int main(int argc, char **argv) {
  const int64_t n = argc > 1 ? strtoll(argv[1], NULL, 10) : 512;
  const int64_t pairs = (argc > 2 ? strtoll(argv[2], NULL, 10) : 2000) / 2;
  const mc_exec exec = mc_auto();
  const double pi = acos(-1), angle = pi / (double)(n - 1);

  const mc_expr x = mc_linspace(MC_F64, 0, pi, n), y = mc_reshape(x, MC_SHAPE(-1, 1));
  const mc_expr mode = MC(sin(2 * x) * sin(3 * y), x, y);
  const mc_tensor plate = mc_eval(exec, mode), spare = mc_new(MC_F64, MC_SHAPE(n, n));
  mc_plan *two_steps = mc_plan_create(exec, mc_sequence(step(spare, plate), step(plate, spare)));
  for (int64_t i = 0; i < pairs; i++) mc_plan_run(two_steps);
  mc_plan_free(two_steps);

  const double factor = 1 - 2 * diffusion * (2 - cos(2 * angle) - cos(3 * angle));
  const double left = pow(factor, 2 * (double)pairs);
  const double error = mc_item(MC(max(abs(plate - left * mode)), plate, left, mode));
  printf("The peak has fallen to %.6f, and the largest error is %.1e\n", left, error);
  mc_free(plate, spare);
  return !(error < 1e-11) || mc_check() != MC_OK;
}

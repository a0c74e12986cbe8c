/* Conjugate gradients on -u'' = 2 with u(0) = u(1) = 0. Second differences are exact for the
 * answer, u = t (1 - t), so all that is left is the solver's own error. */
#include <matc.h>
#include <stdio.h>

enum { POINTS = 101 };

int main(void) {
  const mc_exec exec = mc_auto();
  const double h = 1.0 / (POINTS + 1);
  const mc_expr i = mc_arange(MC_F64, 1, POINTS + 1, 1), j = mc_reshape(i, MC_SHAPE(POINTS, 1));
  const mc_expr a = MC((2.0 * (i == j) - (abs(i - j) == 1)) / (h * h), i, j, h);
  const mc_expr b = mc_full(MC_F64, MC_SHAPE(POINTS), 2);

  const mc_cg_result found = mc_cg(exec, a, b, MC_RTOL(1e-12));
  const mc_cg_result early = mc_cg(exec, a, b, MC_MAXITER(5));

  const double error = mc_item(MC(max(abs(found.x - i * h * (1 - i * h))), found.x, i, h));
  printf("%g iterations, and the largest error is %.1e\n", mc_item(found.iterations), error);
  printf("5 iterations %s enough\n", mc_item(early.converged) ? "are" : "are not");
  const bool right =
      error < 1e-10 && mc_item(found.converged) == 1 && mc_item(early.converged) == 0;

  mc_free(found.x, found.iterations, found.converged, early.x, early.iterations, early.converged);
  return right && mc_check() == MC_OK ? 0 : 1;
}

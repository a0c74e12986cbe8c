/* D[a,b,e,f] = alpha * A[a,b,c,d] B[c,d,e,f] + beta * D[a,b,e,f], first as one run and then as a
 * plan. Both are checked against plain loops. */
#include <matc.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 8, PAIRS = SIDE * SIDE, COUNT = PAIRS * PAIRS };

static float a[COUNT], b[COUNT], expected[COUNT];

static void plain_loops(float alpha, float beta) {
  for (int ab = 0; ab < PAIRS; ab++) {
    for (int ef = 0; ef < PAIRS; ef++) {
      float sum = 0;
      for (int cd = 0; cd < PAIRS; cd++) sum += a[ab * PAIRS + cd] * b[cd * PAIRS + ef];
      float *element = &expected[ab * PAIRS + ef];
      *element = alpha * sum + beta * *element;
    }
  }
}

/* Says what the runs since `before` cost, and whether that was one GEMM with the right result. */
static bool report(const char *title, mc_tensor result, mc_counters before) {
  const mc_counters after = mc_stats();
  const int calls = (int)(after.library_calls - before.library_calls);
  const int kernels = (int)(after.kernels - before.kernels);
  static float found[COUNT];
  bool right = mc_read(result, found, COUNT) == MC_OK;
  for (int i = 0; i < COUNT; i++) right &= fabsf(found[i] - expected[i]) < 1e-4f;
  printf("%-32s %d GEMM, %d kernels, %s\n", title, calls, kernels, right ? "right" : "wrong");
  return right && calls == 1 && kernels == 0;
}

static bool run_as_a_plan(mc_exec exec, mc_tensor A, mc_tensor B, mc_tensor D) {
  /* Describe. One placeholder for both C and D makes the plan work in place. */
  const mc_shape shape = mc_shape_of(D);
  const mc_tensor left = mc_placeholder(MC_F32, shape), right = mc_placeholder(MC_F32, shape);
  const mc_tensor result = mc_placeholder(MC_F32, shape);
  const mc_expr alpha = mc_parameter(MC_F32), beta = mc_parameter(MC_F32);
  const mc_expr statement = mc_assign(
      result, mc_contract(left, MC_MODES('a', 'b', 'c', 'd'), right, MC_MODES('c', 'd', 'e', 'f'),
                          MC_MODES('a', 'b', 'e', 'f'), MC_ALPHA(alpha), MC_BETA(beta, result)));

  /* Plan. */
  const size_t estimate = mc_workspace_estimate(exec, statement);
  mc_plan *plan = mc_plan_create(exec, statement, MC_WORKSPACE_LIMIT(estimate), MC_COMPUTE(MC_F32));
  printf("The plan needs %zu bytes of workspace.\n", mc_plan_workspace(plan));

  /* Execute. New factors compile nothing. */
  mc_plan_bind(plan, left, A);
  mc_plan_bind(plan, right, B);
  mc_plan_bind(plan, result, D);
  bool passed = true;
  for (int step = 0; step < 3; step++) {
    const float scale = 1.0f / (float)(step + 1), kept = 0.5f * (float)step;
    const mc_counters before = mc_stats();
    mc_plan_set(plan, alpha, scale);
    mc_plan_set(plan, beta, kept);
    mc_plan_run(plan);
    plain_loops(scale, kept);
    char title[64];
    snprintf(title, sizeof title, "plan, alpha %.2f and beta %.2f:", scale, kept);
    passed &= report(title, D, before);
  }
  mc_plan_free(plan);
  mc_free(left, right, result, alpha, beta);
  return passed;
}

int main(void) {
  const mc_exec exec = mc_auto();
  const mc_scope scope = mc_scope_begin();
  const mc_shape shape = MC_SHAPE(SIDE, SIDE, SIDE, SIDE);
  const mc_tensor A = mc_temp(mc_eval(exec, mc_random(MC_F32, shape, MC_RANGE(-1, 1))));
  const mc_tensor B = mc_temp(mc_eval(exec, mc_random(MC_F32, shape, MC_RANGE(-1, 1))));
  const mc_tensor D = mc_temp(mc_eval(exec, mc_random(MC_F32, shape, MC_RANGE(-1, 1))));
  mc_read(A, a, COUNT);
  mc_read(B, b, COUNT);
  mc_read(D, expected, COUNT);

  const mc_counters before = mc_stats();
  const mc_expr product = mc_einsum("abcd,cdef->abef", A, B);
  mc_run(exec, D, MC(1.5*product + 0.25*D, product, D));
  plain_loops(1.5f, 0.25f);
  bool passed = report("mc_run:", D, before);
  passed &= run_as_a_plan(exec, A, B, D);

  /* With more operands, mc_einsum chooses the order: here, never a 1000 by 1000 temporary. */
  const mc_tensor tall = mc_temp(mc_new(MC_F32, MC_SHAPE(1000, 10)));
  const mc_tensor wide = mc_temp(mc_new(MC_F32, MC_SHAPE(10, 1000)));
  char *stages = mc_explain(exec, mc_einsum("ij,jk,kl->il", tall, wide, tall));
  if (stages) printf("\nij,jk,kl->il is %s", stages);
  free(stages);

  mc_scope_end(scope);
  return passed && mc_check() == MC_OK ? 0 : 1;
}

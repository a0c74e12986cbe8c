/* Plans from C: binding, parameters, and what is refused. */
#include <complex.h>
#include <stdlib.h>
#include <string.h>

#include "support/scenario.h"

#define VECTOR(...) mc_temp(mc_array(MC_F32, MC_SHAPE(4), __VA_ARGS__))
#define BLANK() mc_temp(mc_new(MC_F32, MC_SHAPE(4)))
#define PLACE(...) mc_temp(mc_placeholder(MC_F32, MC_SHAPE(4), __VA_ARGS__))

static bool holds(mc_expr t, float a, float b, float c, float d) {
  float got[4];
  return mc_read(t, got, 4) == MC_OK && got[0] == a && got[1] == b && got[2] == c && got[3] == d;
}

/* y = a*x + y */
typedef struct {
  mc_expr a, x, y;
  mc_plan *plan;
} axpy;

static axpy plan_axpy(mc_exec exec, mc_opt layout) {
  const mc_expr a = mc_temp(mc_parameter(MC_F32)), x = PLACE(layout), y = PLACE(layout);
  return (axpy){a, x, y, mc_plan_create(exec, mc_assign(y, MC(a*x + y, a, x, y)))};
}

SCENARIO(Plans, RunOnWhatIsBoundAndSetAtTheTime) {
  const axpy p = plan_axpy(exec, MC_NO_OPTION);
  const mc_tensor x = VECTOR(1, 2, 3, 4), first = BLANK(), second = VECTOR(1, 1, 1, 1);
  const mc_counters before = mc_stats();
  mc_plan_bind(p.plan, p.x, x);
  mc_plan_bind(p.plan, p.y, first);
  mc_plan_set(p.plan, p.a, 2);
  mc_plan_run(p.plan);
  mc_plan_run(p.plan);
  mc_plan_set(p.plan, p.a, -0.5); /* On CUDA the first two are still only enqueued. */
  mc_plan_bind(p.plan, p.y, second);
  mc_plan_run(p.plan);
  mc_plan_free(p.plan);
  CHECK(mc_stats().compilations == before.compilations && mc_stats().kernels == before.kernels + 3);
  CHECK(holds(first, 4, 8, 12, 16) && holds(second, 0.5F, 0, -0.5F, -1));
}

SCENARIO(Plans, SeeLaterWritesToTheirTensorsAndKeepThemAlive) {
  const mc_tensor in = mc_array(MC_F32, MC_SHAPE(4), 1, 2, 3, 4), out = BLANK();
  const mc_scope scope = mc_scope_begin();
  mc_plan *plan = mc_plan_create(exec, mc_assign(out, mc_mul(in, 2)));
  mc_scope_end(scope);
  mc_set(in, MC_AT(0), 10);
  mc_free(in);
  CHECK(mc_plan_run(plan) == MC_OK && holds(out, 20, 4, 6, 8));
  mc_plan_free(plan);
}

SCENARIO(Plans, TakeGroupsOfStatementsAndViewsOfPlaceholders) {
  const mc_expr x = PLACE(MC_NO_OPTION), total = mc_temp(mc_placeholder(MC_F32, MC_SCALAR));
  const mc_expr shift = mc_assign(mc_slice_axis(x, 0, 1, MC_END), mc_slice_axis(x, 0, 0, -1));
  mc_plan *plan = mc_plan_create(
      exec, mc_sequence(shift, mc_if(mc_gt(x, 2), mc_assign(x, 0)), mc_assign(total, mc_sum(x))));
  const mc_tensor rows = mc_temp(mc_array(MC_F32, MC_SHAPE(2, 4), 0, 0, 0, 0, 1, 2, 3, 4));
  mc_plan_bind(plan, x, mc_index(rows, 0, 1));
  mc_plan_bind(plan, total, mc_index(mc_index(rows, 0, 0), 0, 3));
  mc_plan_run(plan);
  CHECK(holds(mc_index(rows, 0, 1), 1, 1, 2, 0) && holds(mc_index(rows, 0, 0), 0, 0, 0, 4));
  mc_plan_free(plan);
}

SCENARIO(Plans, FollowStridesBackwardsToo) {
  const mc_expr x = PLACE(MC_STRIDES(-2));
  const mc_tensor out = BLANK(), all = mc_temp(mc_eval(exec, mc_arange(MC_F32, 0, 8, 1)));
  mc_plan *plan = mc_plan_create(exec, mc_assign(out, x));
  mc_plan_bind(plan, x, mc_slice_axis(all, 0, 7, MC_END, MC_STEP(-2)));
  CHECK(mc_plan_run(plan) == MC_OK && holds(out, 7, 5, 3, 1));
  const float *data = mc_device_data(exec, all);
  mc_plan_bind_ptr(plan, x, data + 6);
  CHECK(mc_plan_run(plan) == MC_OK && holds(out, 6, 4, 2, 0));
  mc_plan_free(plan);
}

SCENARIO(Plans, WithoutAPromiseAnyElementsAddressWillDo) {
  const axpy p = plan_axpy(exec, MC_NO_OPTION);
  const mc_tensor all = mc_temp(mc_eval(exec, mc_arange(MC_F32, 0, 8, 1))), y = BLANK();
  const float *data = mc_device_data(exec, all);
  mc_plan_set(p.plan, p.a, 1);
  mc_plan_bind(p.plan, p.y, y);
  const uint64_t compilations = mc_stats().compilations;
  for (int start = 0; start <= 4; start++) {
    mc_plan_bind_ptr(p.plan, p.x, data + start);
    mc_plan_run(p.plan);
  }
  CHECK(holds(y, 10, 15, 20, 25) && mc_stats().compilations == compilations);
  mc_plan_free(p.plan);
}

SCENARIO(Plans, BindingChecksDtypeLayoutAndAlignment) {
  const axpy p = plan_axpy(exec, MC_ALIGN(16));
  const mc_tensor x = VECTOR(1, 2, 3, 4), y = BLANK(), wide = mc_temp(mc_new(MC_F32, MC_SHAPE(8)));
  const mc_tensor doubles = mc_temp(mc_new(MC_F64, MC_SHAPE(4)));
  const mc_expr stepped = mc_slice_axis(wide, 0, 0, 8, MC_STEP(2)), other = PLACE(MC_NO_OPTION);
  float *data = mc_device_data(exec, wide);
  mc_plan *plan = p.plan;
  mc_plan_bind(plan, p.x, x);
  mc_plan_bind(plan, p.y, y);
  CHECK_FAILS(mc_plan_bind(plan, p.x, doubles), DTYPE, "is f32, and the tensor is f64");
  CHECK_FAILS(mc_plan_bind(plan, p.x, wide), SHAPE, "is [4], and the tensor's is [8]");
  CHECK_FAILS(mc_plan_bind(plan, p.x, stepped), BINDING, "are [1], and the tensor's are [2]");
  CHECK_FAILS(mc_plan_bind(plan, p.x, mc_slice_axis(wide, 0, 2, 6)), BINDING, "aligned to 8 bytes");
  CHECK_FAILS(mc_plan_bind(plan, p.x, mc_add(x, 1)), VALUE, "");
  CHECK_FAILS(mc_plan_bind(plan, p.x, other), BINDING, "has data only in a plan");
  CHECK_FAILS(mc_plan_bind(plan, other, x), BINDING, "does not use this placeholder");
  CHECK_FAILS(mc_plan_bind(plan, x, x), BINDING, "is not a placeholder");
  CHECK_FAILS(mc_plan_bind(plan, mc_slice_axis(p.x, 0, 0, 2), x), BINDING, "a view of one");
  CHECK_FAILS(mc_plan_bind_ptr(plan, p.x, data + 1), BINDING, "and must be to 16");
  CHECK_FAILS(mc_plan_bind_ptr(plan, p.x, (int *)data), DTYPE, "the pointer is to i32");
  CHECK_FAILS(mc_plan_bind_ptr(plan, p.y, (const float *)data), DESTINATION, "is const");
  CHECK_FAILS(mc_plan_bind_ptr(plan, p.x, (void *)NULL), VALUE, "NULL");
  mc_plan_set(plan, p.a, 3); /* What was bound before all that still is. */
  CHECK(mc_plan_run(plan) == MC_OK && holds(y, 3, 6, 9, 12));
  mc_plan_free(plan);
}

SCENARIO(Plans, ARunChecksThatAllIsBoundAndApartBeforeAnyLaunch) {
  const axpy p = plan_axpy(exec, MC_NO_OPTION);
  const mc_tensor all = mc_temp(mc_array(MC_F32, MC_SHAPE(8), 1, 2, 3, 4, 5, 6, 7, 8));
  const mc_expr front = mc_slice_axis(all, 0, 0, 4), back = mc_slice_axis(all, 0, 4, 8);
  const uint64_t kernels = mc_stats().kernels;
  mc_plan_bind(p.plan, p.y, front);
  CHECK_FAILS(mc_plan_run(p.plan), BINDING, "a placeholder of f32 [4] is not bound");
  mc_plan_bind(p.plan, p.x, back);
  CHECK_FAILS(mc_plan_run(p.plan), BINDING, "a parameter of f32 has no value");
  mc_plan_set(p.plan, p.a, 1);
  mc_plan_bind(p.plan, p.x, mc_slice_axis(all, 0, 3, 7));
  CHECK_FAILS(mc_plan_run(p.plan), BINDING, "overlaps");
  CHECK_FAILS(mc_plan_run(p.plan), BINDING, "overlaps");
  mc_plan_bind(p.plan, p.x, front);
  CHECK_FAILS(mc_plan_run(p.plan), BINDING, "use one placeholder for both");
  CHECK(mc_stats().kernels == kernels && holds(front, 1, 2, 3, 4));
  mc_plan_bind(p.plan, p.x, back);
  CHECK(mc_plan_run(p.plan) == MC_OK && holds(front, 6, 8, 10, 12));
  mc_plan_free(p.plan);
}

SCENARIO(Plans, InputsMayBeOneTensorButNotThePlansOwnDestination) {
  const mc_expr a = PLACE(MC_NO_OPTION), b = PLACE(MC_NO_OPTION);
  const mc_tensor x = VECTOR(1, 2, 3, 4), out = BLANK();
  mc_plan *plan = mc_plan_create(exec, mc_assign(out, mc_mul(a, b)));
  mc_plan_bind(plan, a, x);
  mc_plan_bind(plan, b, x);
  CHECK(mc_plan_run(plan) == MC_OK && holds(out, 1, 4, 9, 16));
  mc_plan_bind(plan, b, out);
  CHECK_FAILS(mc_plan_run(plan), BINDING, "overlaps");
  mc_plan_free(plan);
}

SCENARIO(Plans, ParametersConvertAndAreOpaqueToTheBuilders) {
  const mc_expr n = mc_temp(mc_parameter(MC_I32)), z = mc_temp(mc_parameter(MC_C64));
  const mc_tensor whole = mc_temp(mc_new(MC_I64, MC_SCALAR)),
                  w = mc_temp(mc_new(MC_C64, MC_SCALAR));
  mc_plan *plan = mc_plan_create(
      exec, mc_sequence(mc_assign(whole, MC(n*n + (n > 5), n)), mc_assign(w, mc_mul(z, z))));
  mc_plan_set(plan, n, 7.9);
  mc_plan_set(plan, z, 1 + 2 * I);
  CHECK_FAILS(mc_plan_set(plan, n, I), DTYPE, "complex");
  CHECK_FAILS(mc_plan_set(plan, mc_add(n, 1), 1), BINDING, "not from mc_parameter");
  CHECK_FAILS(mc_plan_set(plan, mc_temp(mc_parameter(MC_I32)), 1), BINDING, "does not use");
  mc_plan_run(plan);
  CHECK(mc_get_int(whole, MC_SCALAR) == 50 && mc_get_complex(w, MC_SCALAR) == -3 + 4 * I);
  mc_plan_free(plan);
}

SCENARIO(Plans, UnseededNumbersAreDrawnAnewByEachRun) {
  const mc_tensor planned = BLANK(), direct = BLANK();
  mc_plan *plan = mc_plan_create(exec, mc_add_assign(planned, mc_random(MC_F32, MC_SHAPE(4))));
  mc_seed(5);
  for (int run = 0; run < 2; run++) mc_plan_run(plan);
  mc_seed(5);
  for (int run = 0; run < 2; run++)
    mc_run_all(exec, mc_add_assign(direct, mc_random(MC_F32, MC_SHAPE(4))));
  float got[4];
  mc_read(planned, got, 4);
  CHECK(got[0] > 0 && holds(direct, got[0], got[1], got[2], got[3]));
  mc_plan_free(plan);
}

SCENARIO(Plans, PlaceholdersAndParametersHaveNoValueElsewhere) {
  const mc_expr x = PLACE(MC_NO_OPTION), a = mc_temp(mc_parameter(MC_F32)), t = BLANK();
  CHECK_FAILS(mc_run(exec, t, x), BINDING, "only in a plan");
  CHECK_FAILS(mc_run(exec, x, t), BINDING, "only in a plan");
  CHECK_FAILS(mc_run(exec, t, mc_mul(t, a)), BINDING, "only in a plan");
  CHECK_FAILS(mc_item(a), BINDING, "only in a plan");
  CHECK_FAILS(mc_get(x, MC_AT(0)), BINDING, "only in a plan");
  CHECK_FAILS(mc_set(x, MC_AT(0), 1), BINDING, "only in a plan");
  CHECK_FAILS(mc_data(x), BINDING, "only in a plan");
  CHECK_FAILS(mc_placeholder(MC_F32, MC_SHAPE(4), MC_ALIGN(24)), VALUE, "power of two");
  CHECK_FAILS(mc_placeholder(MC_F32, MC_SHAPE(4), MC_STRIDES(1, 1)), SHAPE, "needs 1 strides");
  char *text = mc_explain(exec, mc_assign(x, mc_mul(x, a)));
  CHECK(text && strstr(text, "1 stage"));
  free(text);
}

SCENARIO(Plans, HandlesAndArgumentsAreChecked) {
  const mc_expr t = BLANK(), statement = mc_assign(t, 1);
  CHECK_FAILS(mc_plan_create(exec, t), HANDLE, "it needs a statement");
  CHECK_FAILS(mc_plan_create(exec, statement, MC_AXIS(0)), OPTION, "MC_AXIS");
  CHECK_FAILS(mc_plan_create(exec, statement, MC_COMPUTE(MC_I32)), DTYPE, "MC_TF32");
  CHECK_FAILS(mc_plan_run(NULL), HANDLE, "the plan is NULL");
  mc_plan *plan = mc_plan_create(exec, statement);
  CHECK(mc_plan_free(plan) == MC_OK && mc_plan_free(NULL) == MC_OK);
  mc_plan *next = mc_plan_create(exec, statement);
  CHECK_FAILS(mc_plan_run(plan), HANDLE, "has been freed");
  CHECK_FAILS(mc_plan_free(plan), HANDLE, "has been freed");
  CHECK_FAILS(CHECK(mc_plan_workspace(plan) == SIZE_MAX), HANDLE, "has been freed");
  CHECK(mc_plan_run(next) == MC_OK && holds(t, 1, 1, 1, 1));
  mc_plan_free(next);
}

SCENARIO(Plans, AnEmptyOneDoesNothing) {
  const mc_expr x = mc_temp(mc_placeholder(MC_F32, MC_SHAPE(0, 3))),
                a = mc_temp(mc_parameter(MC_F32));
  mc_plan *plan = mc_plan_create(exec, mc_mul_assign(x, a), MC_TUNE);
  CHECK(mc_plan_bind(plan, x, mc_temp(mc_new(MC_F32, MC_SHAPE(0, 3)))) == MC_OK);
  CHECK(mc_plan_set(plan, a, 1) == MC_OK && mc_plan_run(plan) == MC_OK);
  CHECK(mc_plan_workspace(plan) == 0);
  free(mc_plan_explain(plan));
  mc_plan_free(plan);
}

SCENARIO(Plans, WrappedMemoryThatWasFreedIsNeverTouched) {
  const axpy p = plan_axpy(mc_host(), MC_NO_OPTION);
  float memory[4] = {1, 2, 3, 4};
  const mc_tensor wrapped = mc_wrap(memory, MC_F32, MC_SHAPE(4));
  mc_plan_bind(p.plan, p.x, VECTOR(1, 1, 1, 1));
  mc_plan_bind(p.plan, p.y, wrapped);
  mc_plan_set(p.plan, p.a, 1);
  mc_plan_run(p.plan);
  mc_free(wrapped);
  CHECK_FAILS(mc_plan_run(p.plan), HANDLE, "has been freed");
  CHECK(memory[3] == 5);
  mc_plan_free(p.plan);
}

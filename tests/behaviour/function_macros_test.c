/* The elementwise functions and the program's own operators, as a C program writes them. */
#include <complex.h>
#include <math.h>

#include "support/scenario.h"

#define THROUGH_A_MACRO(...) MC(__VA_ARGS__)

SCENARIO(FunctionMacros, TakeCScalars) {
  CHECK(mc_item(mc_floordiv(-7, 2)) == -4 && mc_item(mc_mod(-7, 2)) == 1);
  CHECK(mc_item(mc_clip(5, 0, 2.5)) == 2.5 && mc_item(mc_sign(-3)) == -1);
  CHECK(mc_item(mc_sinc(2)) == 0 && mc_item(mc_sigmoid(0)) == 0.5);
  CHECK(mc_item(mc_abs2(-3)) == 9 && mc_item(mc_angle(2)) == 0);
  CHECK(mc_dtype_of(mc_expj(1)) == MC_C128);
  CHECK(mc_item(mc_nan_to_num(NAN)) == 0);
  CHECK(mc_item(mc_nan_to_num(-INFINITY, MC_NAN_VALUE(1), MC_POSINF(2), MC_NEGINF(3))) == 3);
}

SCENARIO(FunctionMacros, ComplexSurvivesTheMacroOfThatName) {
  const mc_tensor x = mc_temp(mc_new(MC_F32, MC_SHAPE(2)));
  CHECK(mc_dtype_of(mc_complex(x, 1)) == MC_C64);
  CHECK(mc_dtype_of(MC(complex(x, 1), x)) == MC_C64);
  CHECK(mc_dtype_of(THROUGH_A_MACRO(complex(x, 1) + (double complex)x, x)) == MC_C128);
}

static bool can_compile(mc_exec exec) {
  const uint64_t before = mc_stats().interpreted;
  mc_free(mc_eval(exec, mc_add(mc_temp(mc_new(MC_F32, MC_SHAPE(3))), 1)));
  return mc_stats().interpreted == before;
}

SCENARIO(FunctionMacros, AnOperatorOfTheProgramsOwn) {
  CHECK(mc_define_operator("ramp", "T ramp(T x, T knee) { return fmax(x - knee, 0); }") == MC_OK);
  CHECK_FAILS(mc_define_operator("ramp", "int ramp(int);"), VALUE, "another text at " __FILE__);
  const mc_tensor x = mc_temp(mc_array(MC_F32, MC_SHAPE(3), 1, 2, 4));
  const mc_tensor y = mc_temp(mc_new(MC_F32, MC_SHAPE(3)));
  const mc_expr operands[] = {x, mc_float(2)};
  CHECK(mc_dtype_of(mc_apply_n("ramp", operands, 2)) == MC_F32);
  CHECK_FAILS(mc_rank(mc_apply("rump", x, 2)), VALUE, "no builder named \"rump\"");
  if (!can_compile(exec)) {
    CHECK_FAILS(mc_run(exec, y, mc_apply("ramp", x, 2)), COMPILE, "was not found");
    return;
  }
  CHECK(mc_run(exec, y, mc_apply("ramp", x, 2)) == MC_OK && mc_get(y, MC_AT(2)) == 2);
  mc_plan *plan = mc_plan_create(exec, mc_assign(y, MC(ramp(x, 1), x)));
  CHECK(mc_plan_run(plan) == MC_OK && mc_get(y, MC_AT(2)) == 3);
  mc_plan_free(plan);

  CHECK(mc_define_operator("typo", "float typo(float x) { return y; }") == MC_OK);
  CHECK_FAILS(mc_run(exec, y, MC(typo(x), x)), COMPILE, "'typo', defined at " __FILE__);
}

/* The macros that take operands, lists and options in one run of arguments. */
#include "support/scenario.h"

static bool gives(mc_exec exec, mc_expr e, mc_tensor expected) {
  return mc_array_equal(mc_temp(mc_eval(exec, e)), mc_temp(expected));
}

static mc_tensor pair(int first, int second) {
  return mc_array(MC_I32, MC_SHAPE(2), first, second);
}

SCENARIO(ContractionMacros, MixOperandsListsAndOptions) {
  const mc_tensor a = mc_temp(mc_array(MC_I32, MC_SHAPE(2, 2), 1, 2, 3, 4)),
                  x = mc_temp(pair(1, 10));
  CHECK(gives(exec, mc_einsum("ij,j", a, x), pair(21, 43)));
  CHECK(gives(exec, mc_einsum(",ij,j", 2, a, mc_einsum("i", x), MC_NO_OPTION), pair(42, 86)));
  CHECK(gives(exec, mc_einsum("ij,j", a, x, MC_BETA(3, mc_einsum("i", x)), MC_ALPHA(2)),
              pair(45, 116)));
  CHECK(gives(exec, mc_matmul(a, x, MC_ALPHA(2), MC_BETA(3, x)), pair(45, 116)));
  CHECK(gives(exec, mc_contract(a, MC_MODES(5, 900), x, MC_MODES(900)), pair(21, 43)));
  CHECK(gives(exec,
              mc_contract(a, MC_MODES(MC_ELLIPSIS, 'j'), x, MC_MODES('j'), MC_MODES(MC_ELLIPSIS),
                          MC_ALPHA(2)),
              pair(42, 86)));
  CHECK(mc_rank(mc_contract(a, MC_MODES(0, 1), MC_SCALAR)) == 0);

  const mc_expr operands[] = {a, x};
  const mc_shape modes[] = {MC_MODES(0, 1), MC_MODES(1)};
  CHECK(gives(exec, mc_einsum_n("ij,j", operands, 2), pair(21, 43)));
  CHECK(gives(exec, mc_contract_n(modes, operands, 2), pair(21, 43)));
  CHECK(mc_rank(mc_contract_n(modes, operands, 2, MC_MODES(1, 0), MC_ALPHA(2))) == 2);
  CHECK_FAILS(mc_rank(mc_einsum("ij,j", a, x, MC_ALPHA(2), MC_ALPHA(2))), OPTION, "twice");
}

SCENARIO(ContractionMacros, EvaluateEachArgumentOnce) {
  const mc_tensor x = mc_temp(pair(1, 10));
  const mc_expr operands[] = {x, x};
  const mc_opt options[] = {MC_ALPHA(2), MC_NO_OPTION};
  int operand = 0, option = 0, scalar = 0;
  CHECK(mc_rank(mc_einsum("i,", operands[operand++], scalar++, options[option++])) == 1);
  CHECK(operand == 1 && option == 1 && scalar == 1);
}

SCENARIO(ContractionMacros, ADiagonalCanBeAssignedTo) {
  const mc_tensor a = mc_temp(mc_new(MC_I32, MC_SHAPE(2, 2)));
  CHECK(mc_run(exec, mc_einsum("ii->i", a), 7) == MC_OK);
  CHECK(mc_array_equal(a, mc_temp(mc_array(MC_I32, MC_SHAPE(2, 2), 7, 0, 0, 7))));
}

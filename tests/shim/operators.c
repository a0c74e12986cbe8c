/* The elementwise macros. A row of the library's table that has no macro fails to build here. */
#include "shim/shim.h"

/* These are other names, or are composed, so the library's table has no plain row for them. */
/* clang-format off */
#define EACH_OTHER(X) X(and, 2) X(or, 2) X(not, 1) X(where, 3) X(fabs, 1) X(nearbyint, 1) X(fmod, 2) \
  X(abs2, 1) X(angle, 1) X(expj, 1) X(sinc, 1) X(sigmoid, 1) X(floordiv, 2) X(mod, 2) X(clip, 3)
/* clang-format on */

#define INVOKE_1(macro) macro(x[0])
#define INVOKE_2(macro) macro(x[0], x[1])
#define INVOKE_3(macro) macro(x[0], x[1], x[2])
#define DEFINE(name, arity) \
  static mc_expr build_##name(const mc_expr *x) { return INVOKE_##arity(mc_##name); }
#define ROW(name, arity) {#name, arity, build_##name},

#define MCI_OP(id, name, arity, rule, ...) \
  SHIM_UNLESS_OWN_BUILDER(rule, DEFINE, SHIM_NOTHING)(name, arity)
#include "expr/ops.def"
#undef MCI_OP
EACH_OTHER(DEFINE)
/* <complex.h> would replace this name on its way through the macros above. */
static mc_expr build_from_parts(const mc_expr *x) { return mc_complex(x[0], x[1]); }

const shim_operator shim_operators[] = {
#define MCI_OP(id, name, arity, rule, ...) \
  SHIM_UNLESS_OWN_BUILDER(rule, ROW, SHIM_NOTHING)(name, arity)
#include "expr/ops.def"
#undef MCI_OP
    EACH_OTHER(ROW){"complex", 2, build_from_parts}, {0}};

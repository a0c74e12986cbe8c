/* Private: for macros that take any number of operands and then options. An operand travels as an
 * option too. */
#ifndef MATC_MIXED_H
#define MATC_MIXED_H

#include "options.h"

#define MCI_APPLY_MIXED(name, ...) \
  MCI_NODE(mci_call_mixed(MCI_SITE, name, MCI_ARRAY_OF(mc_opt, MCI_ARGUMENT, __VA_ARGS__)))
MCI_API mc_expr mci_call_mixed(const char *site, const char *name, const mc_opt *arguments,
                               size_t count);
MCI_API mc_opt mci_operand_argument(mc_expr operand);

#ifdef __cplusplus
extern "C++" {
inline mc_opt mci_argument_of(mc_opt option) { return option; }
inline mc_opt mci_argument_of(mc_shape list) { return mci_bare_list(list); }
template <class T>
mc_opt mci_argument_of(T operand) {
  return mci_operand_argument(mci_leaf(operand));
}
}
#define MCI_ARGUMENT(x) mci_argument_of(x)
#else
/* As in MCI_LIFT, a builder's text is not repeated. A list can have three parts too, but its second
 * is no cast. */
#define MCI_ARGUMENT(x) MCI_SECOND(MCI_PROBE_ARGUMENT x, MCI_LEAF_ARGUMENT, ~)(x)
#define MCI_PROBE_ARGUMENT(...) \
  MCI_FOURTH(__VA_ARGS__, MCI_PROBE_CAST, ~, ~, ~)(MCI_SECOND(__VA_ARGS__, ~, ~))
#define MCI_PROBE_CAST(part) MCI_HIT_CAST part
#define MCI_HIT_CAST(type) ~, mci_operand_argument,
/* clang-format off */
#define MCI_LEAF_ARGUMENT(x)                                                                    \
  _Generic((x), mc_opt: mci_same_option, mc_shape: mci_same_option,                             \
  default: mci_operand_argument)(_Generic((x), MCI_OPERAND_CASES, mc_opt: mci_same_option,      \
  mc_shape: mci_bare_list)(x))
/* clang-format on */
#endif

#endif

/* The options of mc_plan_create. */
#include "plans/plan.h"

static mc_status parse_compute(const mc_opt *option, mci_compute *compute) {
  static const struct {
    int type;
    mci_compute compute;
  } types[] = {{MC_F16, MCI_COMPUTE_F16},
               {MC_BF16, MCI_COMPUTE_BF16},
               {MC_TF32, MCI_COMPUTE_TF32},
               {MC_F32, MCI_COMPUTE_F32},
               {MC_F64, MCI_COMPUTE_F64}};
  for (size_t i = 0; i < MCI_LENGTH(types); i++) {
    if (types[i].type != option->integer) continue;
    *compute = types[i].compute;
    return MC_OK;
  }
  return mci_fail(MC_ERROR_DTYPE, "MC_COMPUTE takes MC_F16, MC_BF16, MC_TF32, MC_F32 or MC_F64");
}

mc_status mci_parse_wishes(const mc_opt *options, size_t count, mci_wishes *wishes) {
  static const mci_signature signature = {
      .options = MCI_TAKES(WORKSPACE_LIMIT) | MCI_TAKES(WORKSPACE_MINIMUM) |
                 MCI_TAKES(CALLER_WORKSPACE) | MCI_TAKES(COMPUTE) | MCI_TAKES(TUNE),
      .instead_of_integer = "MC_WORKSPACE_LIMIT"};
  mci_options parsed;
  MCI_TRY(mci_parse_options(&signature, options, count, &parsed));
  const mc_opt *limit = mci_option_given(&parsed, MC_OPT_WORKSPACE_LIMIT),
               *compute = mci_option_given(&parsed, MC_OPT_COMPUTE);
  if (limit && limit->integer < 0)
    return mci_fail(MC_ERROR_VALUE, "the workspace limit is negative");
  *wishes = (mci_wishes){.limit = limit ? (size_t)limit->integer : SIZE_MAX,
                         .minimum = mci_option_given(&parsed, MC_OPT_WORKSPACE_MINIMUM),
                         .caller_workspace = mci_option_given(&parsed, MC_OPT_CALLER_WORKSPACE),
                         .tune = mci_option_given(&parsed, MC_OPT_TUNE)};
  return compute ? parse_compute(compute, &wishes->compute) : MC_OK;
}

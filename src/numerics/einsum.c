/* mc_einsum and mc_contract: from their arguments to lists of labels. */
#include <inttypes.h>
#include <stdlib.h>

#include "expr/call.h"
#include "expr/handle.h"
#include "numerics/contraction.h"
#include "numerics/subscripts.h"

static mci_node *einsum(const mci_arguments *call, mc_shape *lists) {
  const char *text = call->options.positional[0]->pointer;
  const size_t count = call->operand_count;
  bool has_result = false;
  if (count && mci_parse_subscripts(text, count, lists, &has_result) != MC_OK) return NULL;
  mci_contraction contraction = {call->operands, lists, count, has_result ? &lists[count] : NULL,
                                 .letters = true};
  mci_node *product = mci_contract(&contraction);
  if (!product && contraction.bad_item >= 0)
    mci_point_at_subscript(text, contraction.bad_list, contraction.bad_item);
  return mci_scale_product(product, &call->options);
}

static mci_node *build_einsum(const mci_arguments *call) {
  enum { FEW_OPERANDS = 8 };
  mc_shape few[FEW_OPERANDS + 1];
  const size_t count = call->operand_count;
  mc_shape *lists = count <= FEW_OPERANDS ? few : malloc((count + 1) * sizeof *lists);
  if (!lists) return mci_fail_null(MC_ERROR_MEMORY, "out of memory");
  mci_node *product = einsum(call, lists);
  if (lists != few) free(lists);
  return product;
}

static mci_node *build_contract(const mci_arguments *call) {
  const mci_options *options = &call->options;
  const mc_opt *modes = mci_option_given(options, MC_OPT_MODES);
  const int64_t lists = modes && modes->pointer ? modes->integer : 0;
  if (lists != (int64_t)call->operand_count) {
    return mci_fail_null(MC_ERROR_VALUE,
                         "each operand needs a list of modes, and there are %" PRId64 " for %zu",
                         lists, call->operand_count);
  }
  mci_contraction contraction = {
      call->operands, lists ? modes->pointer : NULL, call->operand_count,
      .result = options->given & MCI_TAKES(LIST) ? &options->axes : NULL};
  return mci_scale_product(mci_contract(&contraction), options);
}

const mci_builder mci_einsum_builders[] = {
    {.name = "mc_einsum",
     build_einsum,
     .operand_count = MCI_ANY_COUNT,
     .signature = {.positional = "t", .options = MCI_SCALING_OPTIONS}},
    {.name = "mc_contract",
     build_contract,
     .operand_count = MCI_ANY_COUNT,
     .signature = {.options = MCI_SCALING_OPTIONS | MCI_TAKES(MODES) | MCI_TAKES(LIST)}},
    {0}};

#include "expr/hints.h"

#include <matc/tiles.h>
#include <string.h>

#include "expr/call.h"

mci_node *mci_viewed_tensor(mci_node *view) {
  while (view && (mci_is_view(view->kind) || view->kind == MCI_GATHER)) view = view->operands[0];
  if (!view || view->kind == MCI_TENSOR) return view;
  return mci_fail_null(MC_ERROR_VALUE,
                       "only a tensor or a view of one is in memory, and this is computed: name "
                       "the tensors that it reads");
}

static mc_status read_hint(const mci_options *options, uint8_t *hint) {
  static const struct {
    mc_opt_key key;
    const char *name;
    uint8_t levels;
  } kinds[] = {{MC_OPT_CACHE, "the cache hint", MCI_L1_STREAMS | MCI_L2_STREAMS},
               {MC_OPT_L1, "the hint in MC_L1", MCI_L1_STREAMS},
               {MC_OPT_L2, "the hint in MC_L2", MCI_L2_STREAMS}};
  *hint = MCI_HINTED;
  for (size_t i = 0; i < MCI_LENGTH(kinds); i++) {
    const mc_opt *option = mci_option_given(options, kinds[i].key);
    if (!option) continue;
    if (option->integer == MC_POLICY_STREAMING) {
      *hint |= kinds[i].levels;
    } else if (option->integer == MC_POLICY_CACHED) {
      *hint &= (uint8_t)~kinds[i].levels;
    } else {
      return mci_fail(MC_ERROR_OPTION, "%s must be MC_CACHED or MC_STREAMING", kinds[i].name);
    }
  }
  return MC_OK;
}

static mci_node *copy_of(const mci_node *node) {
  mci_node *copy = node->kind == MCI_TENSOR
                       ? mci_tensor(node->tensor.storage, node->tensor.byte_offset, node->dtype,
                                    node->rank, node->shape, node->parameters)
                       : mci_new_node((mci_kind)node->kind, node->dtype, node->rank, node->shape,
                                      node->operands, node->operand_count, node->parameter_count);
  if (!copy) return NULL;
  memcpy(copy->parameters, node->parameters, node->parameter_count * sizeof *node->parameters);
  copy->op = node->op;
  copy->flags = node->flags;
  return copy;
}

mci_node *mci_hinted(mci_node *view, const mci_options *options) {
  if (!(options->given & MCI_HINT_OPTIONS)) return view;
  uint8_t hint;
  if (!mci_viewed_tensor(view) || read_hint(options, &hint) != MC_OK) return NULL;
  /* Nobody else has these copies yet, so each can still be pointed at the next. */
  mci_node *top = copy_of(view), *node = top;
  for (; node && node->kind != MCI_TENSOR; node = node->operands[0]) {
    mci_node *source = copy_of(node->operands[0]);
    if (!source) return NULL;
    mci_release(node->operands[0]);
    node->operands[0] = mci_retain(source);
  }
  if (node) node->op = hint;
  return top;
}

static mci_node *build_hint(const mci_arguments *call) {
  if (call->options.given) return mci_hinted(call->operands[0], &call->options);
  return mci_fail_null(MC_ERROR_OPTION, "it needs MC_CACHED, MC_STREAMING, MC_L1 or MC_L2");
}

const mci_builder mci_hint_builders[] = {
    {"mc_hint", build_hint, .operand_count = 1, .signature = {.options = MCI_HINT_OPTIONS}}, {0}};

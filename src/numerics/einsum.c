/* mc_einsum and mc_contract: from their arguments to lists of labels. */
#include <inttypes.h>
#include <stdlib.h>

#include "expr/call.h"
#include "expr/handle.h"
#include "numerics/contraction.h"
#include "numerics/subscripts.h"

/* A macro takes no more. */
enum { MAX_ARGUMENTS = 128 };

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

/* The builder ignores it among the options, as it does MC_NO_OPTION. */
mc_opt mci_operand_argument(mc_expr operand) {
  return (mc_opt){.key = MC_OPT_NONE, .integer = 1, .operands = {operand}};
}

static bool is_operand(const mc_opt *argument) {
  return argument->key == MC_OPT_NONE && argument->integer;
}

/* Room for every option of a contraction. */
enum { MAX_OPTIONS = 8 };

typedef struct {
  mc_opt items[MAX_OPTIONS];
  size_t count;
} option_list;

/* Any beyond the room are left out, since the builder refuses one of those before them. */
static void add_option(option_list *options, const mc_opt *option) {
  if (option->key != MC_OPT_NONE && options->count < MAX_OPTIONS)
    options->items[options->count++] = *option;
}

static mc_expr call_with_modes(const char *site, const char *name, const mc_expr *operands,
                               size_t count, option_list *options) {
  size_t results = 0;
  for (size_t i = 0; i < options->count; i++) results += options->items[i].key == MC_OPT_LIST;
  if (results <= 1) return mci_call(site, name, operands, count, options->items, options->count);
  mci_set_pending(MC_ERROR_OPTION, "%zu lists follow no operand, and only the result's may",
                  results);
  return mci_built(NULL, site, "mc_contract");
}

mc_expr mci_contract_arrays(const char *site, const mc_shape *modes, const mc_expr *operands,
                            size_t count, const mc_opt *options, size_t option_count) {
  option_list all = {{mci_pointer_option(MC_OPT_MODES, modes, (int64_t)count)}, 1};
  for (size_t i = 0; i < option_count; i++) add_option(&all, &options[i]);
  return call_with_modes(site, "contract", operands, count, &all);
}

mc_expr mci_call_mixed(const char *site, const char *name, const mc_opt *arguments, size_t count) {
  mc_expr operands[MAX_ARGUMENTS];
  mc_shape modes[MAX_ARGUMENTS / 2];
  size_t operand_count = 0, list_count = 0;
  option_list options;
  options.count = 0;
  for (size_t i = 0; i < count; i++) {
    if (is_operand(&arguments[i])) {
      operands[operand_count++] = arguments[i].operands[0];
    } else if (arguments[i].key == MC_OPT_LIST && i > 0 && is_operand(&arguments[i - 1])) {
      modes[list_count++] = arguments[i].list;
    } else {
      add_option(&options, &arguments[i]);
    }
  }
  const mc_opt lists = {MC_OPT_MODES, .integer = (int64_t)list_count, .pointer = modes};
  if (list_count) add_option(&options, &lists);
  return call_with_modes(site, name, operands, operand_count, &options);
}

/* Sorting the arguments of a macro that takes any number of operands and then options. */
#include <matc/contractions.h>

#include "expr/handle.h"

/* A macro takes no more. */
enum { MAX_ARGUMENTS = 128 };

/* The builder ignores it among the options, as it does MC_NO_OPTION. */
mc_opt mci_operand_argument(mc_expr operand) {
  return (mc_opt){.key = MC_OPT_NONE, .integer = 1, .operands = {operand}};
}

static bool is_operand(const mc_opt *argument) {
  return argument->key == MC_OPT_NONE && argument->integer;
}

/* Room for every option of such a builder. */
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

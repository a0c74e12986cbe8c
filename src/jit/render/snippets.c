/* A snippet may trap or loop for ever on a value that is not in the data. So lanes and threads that
 * have no element never give it one. */
#include "jit/render/snippets.h"

#include "jit/snippets.h"

/* One more than the place of its first call. */
static int number_of(const mci_kernel *kernel, const mci_callee *callee) {
  int id = 0;
  while (mci_called_by(&kernel->instructions.items[id]) != callee) id++;
  return id + 1;
}

void mci_write_snippets(mci_renderer *renderer) {
  const mci_kernel *kernel = renderer->kernel;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_callee *callee = mci_called_by(&kernel->instructions.items[id]);
    if (!callee || number_of(kernel, callee) != id + 1) continue;
    if (!renderer->head.count) mci_line(renderer, MCI_SNIPPETS_HEAD);
    const bool for_host = renderer->target->dialect == MCI_HOST_DIALECT;
    mci_line(renderer, "%s", mci_snippet_text(renderer->pool, callee, for_host, id + 1));
  }
}

typedef MCI_LIST_OF(int) argument_list;

static argument_list arguments_of(mci_renderer *renderer, const mci_instruction *call) {
  const mci_instruction *instructions = renderer->kernel->instructions.items;
  argument_list arguments = {0};
  for (int id = call->operands[0];; id = instructions[id].operands[1]) {
    (void)MCI_PUSH(renderer->pool, arguments, id);
    if (!mci_lists_arguments(&instructions[id])) return arguments;
  }
}

/* A plain loop over arrays is what compilers vectorise best. */
static void define_lanes(mci_renderer *renderer, const char *name, const mci_instruction *call,
                         const argument_list *arguments, int number) {
  mci_lines parameters = {0}, arrays = {0}, values = {0};
  for (int i = 0; i < arguments->count; i++) {
    const char *type =
        mci_type_name(renderer->kernel->instructions.items[arguments->items[i]].dtype);
    (void)MCI_PUSH(renderer->pool, parameters, MCI_TEXT(renderer, "v%s a%d", type, i));
    (void)MCI_PUSH(renderer->pool, arrays,
                   MCI_TEXT(renderer, "  LANES_OF_ARGUMENT(v%s, x%d, a%d, count);\n", type, i, i));
    (void)MCI_PUSH(renderer->pool, values, MCI_TEXT(renderer, "x%d.at[lane]", i));
  }
  const char *result = mci_type_name(call->dtype);
  const char *definition = MCI_TEXT(
      renderer,
      "HELPER v%s %s(%s, i64 count) {\n%s  return EACH_CALL(v%s, %smci_snippet%d(%s, %d));\n}",
      result, name, mci_join(renderer, &parameters, ", "), mci_join(renderer, &arrays, ""), result,
      call->dtype == MC_BOOL ? "-" : "", number, mci_join(renderer, &values, ", "),
      call->part == MCI_IMAG_PART);
  mci_include(renderer, "kernels/host/calls.h");
  (void)MCI_PUSH(renderer->pool, renderer->functions, definition);
}

const char *mci_call_text(mci_renderer *renderer, const mci_instruction *call) {
  const int number = number_of(renderer->kernel, mci_called_by(call));
  const bool imaginary = call->part == MCI_IMAG_PART;
  const argument_list arguments = arguments_of(renderer, call);
  const char *values = "";
  for (int i = 0; i < arguments.count; i++)
    values = MCI_TEXT(renderer, "%sv%d, ", values, arguments.items[i]);
  if (!renderer->lanes) {
    /* A team beyond the last result has reduced nothing. */
    return MCI_TEXT(renderer, "%smci_snippet%d(%s%d)", call->sweep ? "!busy ? 0 : " : "", number,
                    values, imaginary);
  }
  const char *name = MCI_TEXT(renderer, "call%d%s", number, imaginary ? "_imag" : "");
  if (mci_is_new_name(renderer, name)) define_lanes(renderer, name, call, &arguments, number);
  const bool in_lanes =
      renderer->lane_loop != MCI_NOTHING && call->varies >> renderer->lane_loop & 1;
  return MCI_TEXT(renderer, "%s(%s%s)", name, values, in_lanes ? renderer->lane_count : "LANES");
}

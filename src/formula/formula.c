/* MC and mc_formula_n: find a formula's program, which is parsed once, and run it to build nodes.
 */
#include <matc/formula.h>

#include <stdlib.h>

#include "expr/arena.h"
#include "expr/handle.h"
#include "formula/cache.h"
#include "formula/compose.h"

/* A formula that stays within these builds without the heap. */
enum { LOCAL_NODES = 128, LOCAL_OPTIONS = 20 };

static bool is_c_scalar(const mci_node *node) {
  return node->kind == MCI_SCALAR && node->flags & MCI_WEAK;
}

static mc_status make_bare_integer(const char *text, const mci_formula_step *step,
                                   const mci_node *node, mc_opt *option) {
  if (is_c_scalar(node) && mci_is_integer(node->dtype)) {
    *option = mci_is_signed(node->dtype) ? mci_bare(node->scalar.integer)
                                         : mci_bare_unsigned(node->scalar.natural);
    return MC_OK;
  }
  const mci_builder *builder = step->builder;
  const char *name = builder->name + strlen("mc_"),
             *instead = builder->signature.instead_of_integer;
  return mci_formula_error(text, text + step->offset, "%s takes %d operand%s: here write %s", name,
                           builder->operand_count, builder->operand_count == 1 ? "" : "s",
                           instead ? instead : "an integer literal or a listed C integer");
}

static mc_status make_option(const char *text, const mci_formula_step *step, mci_node *const *nodes,
                             mc_opt *option) {
  const mci_option_form form = step->option->form;
  const bool real = form == MCI_FORM_REAL || form == MCI_FORM_TWO_REALS;
  *option =
      (mc_opt){.key = (int32_t)step->option->key,
               .integer = step->option->choice ? step->option->choice : form == MCI_FORM_FLAG};
  for (uint32_t i = 0; i < step->nodes; i++) {
    const mci_node *node = nodes[i];
    if (form == MCI_FORM_OPERAND || form == MCI_FORM_TWO_OPERANDS) {
      option->operands[i] = mci_arena_handle(nodes[i], NULL);
      if (!option->operands[i].id) return MC_ERROR_MEMORY;
      continue;
    }
    if (!is_c_scalar(node) || (real ? mci_is_complex(node->dtype) : !mci_is_integer(node->dtype))) {
      return mci_formula_error(
          text, text + step->offset, "%s takes only %s", step->option->spelling,
          real ? "real literals and listed C numbers" : "integer literals and listed C integers");
    }
    if (real) {
      option->real[i] = mci_convert(node->scalar, MC_F64).real;
    } else if (form == MCI_FORM_LIST) {
      option->list.dim[option->list.rank++] = node->scalar.integer;
    } else {
      option->integer = node->scalar.integer;
    }
  }
  return MC_OK;
}

static mci_node *build(const mci_formula_step *step, mci_node *const *nodes,
                       const mc_opt *options) {
  mci_node *node = mci_build(step->builder, nodes, step->nodes, options, step->options);
  if (!node)
    mci_set_pending(mci_pending_status(), "%s: %s", step->builder->name, mci_pending_cause());
  return node;
}

/* `operands` is followed by room for the stack of nodes. */
static mci_node *run_steps(const mci_formula_program *program, const char *text,
                           mci_node **operands, mc_opt *options) {
  mci_node **nodes = operands + program->operand_count, *node = NULL;
  for (size_t i = 0; i < program->steps.count; i++) {
    const mci_formula_step *step = &program->steps.items[i];
    nodes -= step->nodes;
    options -= step->options;
    switch (step->kind) {
      case MCI_STEP_OPERAND: node = operands[step->operand]; break;
      case MCI_STEP_LITERAL: node = mci_weak(step->literal); break;
      case MCI_STEP_BUILD: node = build(step, nodes, options); break;
      case MCI_STEP_OPTION:
        if (make_option(text, step, nodes, options++) != MC_OK) return NULL;
        continue;
      case MCI_STEP_DTYPE: *options++ = MCI_DTYPE(step->dtype); continue;
      case MCI_STEP_BARE_INTEGER:
        if (make_bare_integer(text, step, *nodes, options++) != MC_OK) return NULL;
        continue;
    }
    if (!node) return NULL;
    *nodes++ = node;
  }
  return node;
}

typedef struct {
  const mci_formula_program *program;
  const char *text;
} formula;

/* The operands are given as either nodes or handles. */
__attribute__((noinline)) static mci_node *run_program(const formula *source,
                                                       mci_node *const *given,
                                                       const mc_expr *handles) {
  const mci_formula_program *program = source->program;
  mci_node *local_nodes[LOCAL_NODES], **nodes = local_nodes, *result = NULL;
  mc_opt local_options[LOCAL_OPTIONS], *options = local_options;
  const size_t node_count = program->operand_count + program->most_nodes;
  if (node_count > LOCAL_NODES) nodes = calloc(node_count, sizeof *nodes);
  if (program->most_options > LOCAL_OPTIONS)
    options = calloc(program->most_options, sizeof *options);
  if (!nodes || !options) {
    mci_set_pending(MC_ERROR_MEMORY, "out of memory");
  } else if (given || mci_resolve_all(handles, program->operand_count, nodes)) {
    if (given) memcpy(nodes, given, program->operand_count * sizeof *nodes);
    result = run_steps(program, source->text, nodes, options);
  }
  if (nodes != local_nodes) free(nodes);
  if (options != local_options) free(options);
  return result;
}

static mci_node *build_from_nodes(const void *source, mci_node *const *operands) {
  return run_program(source, operands, NULL);
}

static mci_node *build_by_template(const formula *source, mci_templates *templates,
                                   const mc_expr *handles, size_t count) {
  mci_node *operands[MCI_MAX_TEMPLATE_OPERANDS];
  if (!mci_resolve_all(handles, count, operands)) return NULL;
  mci_node *fused =
      mci_build_fused(templates, operands, count, &(mci_ordinary_way){build_from_nodes, source});
  return fused ? fused : build_from_nodes(source, operands);
}

static mci_node *build_formula(const char *text, const char *names, bool literal,
                               const mc_expr *operands, size_t count) {
  if (!text) return mci_fail_null(MC_ERROR_FORMULA, "the formula is NULL: give its text");
  if (!names) {
    return mci_fail_null(MC_ERROR_FORMULA, "the names for \"%.200s\" are NULL: give \"\" for none",
                         text);
  }
  if (!operands && count > 0) {
    return mci_fail_null(MC_ERROR_FORMULA,
                         "the operands for \"%.200s\" are NULL: give an array of %zu", text, count);
  }
  const mci_found_formula found = mci_find_formula(text, names, literal);
  const mci_formula_program *program = found.program;
  if (!program) return NULL;
  mci_node *result = NULL;
  if (count == program->operand_count) {
    const formula source = {program, text};
    result = found.templates ? build_by_template(&source, found.templates, operands, count)
                             : run_program(&source, NULL, operands);
  } else {
    mci_set_pending(MC_ERROR_FORMULA,
                    "the count for \"%.200s\" is %zu, but \"%.200s\" names %zu: give one name for "
                    "each operand",
                    text, count, names, program->operand_count);
  }
  mci_release_resource(found.reference);
  /* A lone operand has met no builder, which would have refused a statement. */
  return result && mci_is_statement(result) ? mci_use(result) : result;
}

mci_node *mci_compose(const char *text, const char *names, mci_node *const *operands,
                      size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!operands[i]) return NULL;
  }
  const mci_found_formula found = mci_find_formula(text, names, true);
  mci_node *result =
      found.program ? run_program(&(formula){found.program, text}, operands, NULL) : NULL;
  mci_release_resource(found.reference);
  return result;
}

mc_expr mci_formula(const char *site, const char *text, const char *names, const mc_expr *operands,
                    size_t count) {
  return mci_built(build_formula(text, names, false, operands, count), site, "MC");
}

mc_expr mci_literal_formula(const char *site, const char *text, const char *names,
                            const mc_expr *operands, size_t count) {
  return mci_built(build_formula(text, names, true, operands, count), site, "MC");
}

mc_expr(mc_formula_n)(const char *text, const char *names, const mc_expr *operands, size_t count) {
  return mci_formula(NULL, text, names, operands, count);
}

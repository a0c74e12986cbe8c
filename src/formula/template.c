#include "formula/template.h"

#include <stdlib.h>

#include "expr/elementwise.h"

/* -1 for an operand that only the builders can deal with. */
static int signature_of(const mci_node *node) {
  if (mci_is_statement(node) || node->flags & MCI_UNDRAWN) return -1;
  return (int)node->dtype | (node->flags & MCI_WEAK ? MCI_SIGNATURE_WEAK : 0) |
         (node->kind == MCI_SCALAR ? MCI_SIGNATURE_SCALAR : 0);
}

static bool matches(const mci_template *template, mci_node *const *operands, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (signature_of(operands[i]) != template->signature[i]) return false;
  }
  return true;
}

/* Fills an empty place, and gives what is then in it, which another thread may have put there. */
__attribute__((noinline)) static mci_template *add_template(_Atomic(mci_template *) *place,
                                                            mci_node *const *operands, size_t count,
                                                            const mci_ordinary_way *way) {
  uint8_t signature[MCI_MAX_TEMPLATE_OPERANDS] = {0};
  for (size_t i = 0; i < count; i++) {
    if (signature_of(operands[i]) < 0) return NULL;
    signature[i] = (uint8_t)signature_of(operands[i]);
  }
  mci_template *fresh = mci_trace(signature, count, way), *other = NULL;
  if (!fresh || atomic_compare_exchange_strong(place, &other, fresh)) return fresh;
  free(fresh);
  return other;
}

static const mci_template *find_template(mci_templates *templates, mci_node *const *operands,
                                         size_t count, const mci_ordinary_way *way) {
  for (int i = 0; i < MCI_TEMPLATES_PER_FORMULA; i++) {
    const mci_template *template = atomic_load_explicit(&templates->items[i], memory_order_acquire);
    if (!template) template = add_template(&templates->items[i], operands, count, way);
    if (!template || matches(template, operands, count)) return template;
  }
  return NULL;
}

/* False if a value calls for another graph than the template's, or for an error. */
static bool compute_scalars(const mci_template *template, mci_node *const *operands,
                            mci_word *words) {
  mci_scalar computed[MCI_MAX_RECIPE_STEPS];
  const mci_scalar *values[MCI_MAX_RECIPE_STEPS];
  for (size_t i = 0; i < template->scalar_count; i++) {
    const mci_scalar_step *step = &template->scalars[i];
    const mc_dtype dtype = step->value.dtype;
    values[i] = &computed[i];
    if (step->kind == MCI_SCALAR_OPERAND) {
      values[i] = &operands[step->operands[0]]->scalar;
    } else if (step->kind == MCI_SCALAR_CONSTANT) {
      values[i] = &step->value;
    } else if (step->op == MCI_OP_CAST) {
      const mci_scalar *from = values[step->operands[0]];
      if (mci_is_integer(from->dtype) && mci_is_integer(dtype) && !mci_fits(*from, dtype))
        return false;
      mci_convert_into(&computed[i], from, dtype);
    } else {
      const mci_scalar *const given[] = {values[step->operands[0]], values[step->operands[1]],
                                         values[step->operands[2]]};
      computed[i] = mci_fold((mci_op)step->op, dtype, given);
    }
    if (step->is_exponent && mci_convert(*values[i], MC_F64).real == 2) return false;
    if (step->word >= 0) mci_to_words(values[i], words + step->word);
  }
  return true;
}

mci_node *mci_build_fused(mci_templates *templates, mci_node *const *operands, size_t count,
                          const mci_ordinary_way *way) {
  const mci_template *template = find_template(templates, operands, count, way);
  if (!template || !template->usable) return NULL;
  mci_node *inputs[MCI_MAX_TEMPLATE_OPERANDS];
  for (size_t i = 0; i < template->input_count; i++) inputs[i] = operands[template->inputs[i]];
  mci_node *node = mci_broadcast_node(MCI_FUSED, template->dtype, inputs, template->input_count,
                                      template->word_count);
  if (!node) return NULL;
  node->recipe = &template->recipe;
  mci_word *words = (mci_word *)node->parameters;
  for (size_t i = 0; i < template->word_count; i++) words[i] = template->words[i];
  return !template->scalar_count || compute_scalars(template, operands, words) ? node : NULL;
}

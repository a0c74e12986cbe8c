/* Templates: what an elementwise formula builds from operands of one signature. With one, a build
 * makes a single fused node and calls no builder.
 *
 * A template is traced by building the formula from stand-ins, which have the operands' dtypes but
 * no shapes or values. Builders treat a scalar whose value they can see differently in three ways,
 * and a template does the same each time it is used: they compute operators on scalars at once,
 * they refuse or widen an integer that does not fit, and they square for an exponent of 2. In the
 * last two cases, as on any error, the formula goes to the builders after all. */
#ifndef MATC_FORMULA_TEMPLATE_H
#define MATC_FORMULA_TEMPLATE_H

#include "expr/evaluate.h"
#include "expr/fused.h"

enum { MCI_MAX_TEMPLATE_OPERANDS = 32, MCI_TEMPLATES_PER_FORMULA = 16 };

/* An operand's signature is its dtype and these. */
enum { MCI_SIGNATURE_DTYPE = 15, MCI_SIGNATURE_WEAK = 16, MCI_SIGNATURE_SCALAR = 32 };

typedef enum { MCI_SCALAR_OPERAND, MCI_SCALAR_CONSTANT, MCI_SCALAR_MAP } mci_scalar_step_kind;

/* One scalar to compute on each build. */
typedef struct {
  uint8_t kind, op;
  uint8_t operands[3]; /* earlier scalar steps; or first, one of the formula's operands */
  bool is_exponent;
  int word;         /* where the node holds it, or -1 */
  mci_scalar value; /* of a constant; otherwise only its dtype counts */
} mci_scalar_step;

typedef struct {
  uint8_t signature[MCI_MAX_TEMPLATE_OPERANDS];
  bool usable; /* If not, it only records that this signature needs the builders. */
  mc_dtype dtype;
  size_t input_count, word_count, scalar_count;
  uint8_t inputs[MCI_MAX_TEMPLATE_OPERANDS]; /* the formula's operands that the node holds */
  const mci_word *words;                     /* with the constants filled in */
  const mci_scalar_step *scalars;
  mci_recipe recipe;
} mci_template;

/* Filled from the front, and never emptied. */
typedef struct {
  _Atomic(mci_template *) items[MCI_TEMPLATES_PER_FORMULA];
} mci_templates;

/* Builds a formula from operands, the ordinary way. */
typedef struct {
  mci_node *(*build)(const void *context, mci_node *const *operands);
  const void *context;
} mci_ordinary_way;

/* template.c: a fused node, or NULL if the formula must be built the ordinary way. Since nodes will
 * point into `templates`, they must last as long as the process. */
mci_node *mci_build_fused(mci_templates *templates, mci_node *const *operands, size_t count,
                          const mci_ordinary_way *way);

/* trace.c: one block to free, or NULL if memory ran out. */
mci_template *mci_trace(const uint8_t *signature, size_t count, const mci_ordinary_way *way);

#endif

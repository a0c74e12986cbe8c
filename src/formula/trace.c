/* Makes a template from the graph that the builders give for stand-ins. */
#include <stdlib.h>
#include <string.h>

#include "expr/arena.h"
#include "expr/custom.h"
#include "formula/template.h"

enum { MAX_NODES = MCI_MAX_RECIPE_STEPS, NONE = -1 };

typedef struct {
  const mci_node *node;
  int operand;      /* of the formula, if it is a stand-in */
  int operands[3];  /* earlier records */
  bool is_scalar;   /* for real operands, the builders would have given an MCI_SCALAR */
  int step, scalar; /* its places in the recipe and among the scalar steps, once it has them */
} record;

typedef struct {
  mci_template template;
  record records[MAX_NODES];
  int record_count;
  mci_recipe_step steps[MAX_NODES];
  mci_scalar_step scalars[MAX_NODES];
  mci_word words[2 * MAX_NODES];
} tracer;

/* False if what the builders would make of this operator depends on more than a template checks. */
static bool classify(const tracer *trace, record *map) {
  const mci_node *node = map->node;
  bool of_scalars = true, any_complex = mci_is_complex(node->dtype);
  for (uint32_t i = 0; i < node->operand_count; i++) {
    of_scalars &= trace->records[map->operands[i]].is_scalar;
    any_complex |= mci_is_complex(node->operands[i]->dtype);
  }
  const bool weak = node->flags & MCI_WEAK;
  map->is_scalar = of_scalars && (node->op == MCI_OP_CAST || (weak && !any_complex));
  return !(weak && (node->op == MCI_OP_WHERE || node->dtype == MC_U64));
}

/* The node's record, after those of its operands; or NONE. `depth` bounds the recursion. */
static int record_of(tracer *trace, const mci_node *node, int depth) {
  for (int i = 0; i < trace->record_count; i++) {
    if (trace->records[i].node == node) return i;
  }
  if (depth == MAX_NODES ||
      (node->kind != MCI_MAP && node->kind != MCI_SCALAR && node->kind != MCI_CALLEE))
    return NONE;
  record fresh = {node, NONE, .is_scalar = node->kind == MCI_SCALAR, .step = NONE, .scalar = NONE};
  for (uint32_t i = 0; i < node->operand_count; i++) {
    fresh.operands[i] = record_of(trace, node->operands[i], depth + 1);
    if (fresh.operands[i] == NONE) return NONE;
  }
  if (trace->record_count == MAX_NODES || (node->kind == MCI_MAP && !classify(trace, &fresh)))
    return NONE;
  trace->records[trace->record_count] = fresh;
  return trace->record_count++;
}

static int scalar_step_of(tracer *trace, record *source) {
  if (source->scalar != NONE) return source->scalar;
  const mci_node *node = source->node;
  mci_scalar_step step = {MCI_SCALAR_MAP, node->op, .word = NONE, .value.dtype = node->dtype};
  if (source->operand != NONE) {
    step.kind = MCI_SCALAR_OPERAND;
    step.operands[0] = (uint8_t)source->operand;
  } else if (node->kind == MCI_SCALAR) {
    step.kind = MCI_SCALAR_CONSTANT;
    step.value = node->scalar;
  }
  for (uint32_t i = 0; i < node->operand_count; i++)
    step.operands[i] = (uint8_t)scalar_step_of(trace, &trace->records[source->operands[i]]);
  trace->scalars[trace->template.scalar_count] = step;
  return source->scalar = (int)trace->template.scalar_count++;
}

static int step_of(tracer *trace, record *source) {
  if (source->step != NONE) return source->step;
  mci_template *template = &trace->template;
  const mci_node *node = source->node;
  mci_recipe_step step = {MCI_RECIPE_MAP, node->op, .dtype = node->dtype};
  if (source->operand != NONE) {
    step.kind = MCI_RECIPE_OPERAND;
    step.place = (int)template->input_count;
    template->inputs[template->input_count++] = (uint8_t)source->operand;
  } else if (node->kind == MCI_CALLEE) {
    step.kind = MCI_RECIPE_CALLEE;
    step.callee = mci_callee_of(node);
  } else if (source->is_scalar) {
    step.kind = MCI_RECIPE_SCALAR;
    step.place = (int)template->word_count;
    template->word_count += (size_t)mci_word_count(node->dtype);
    if (node->kind == MCI_SCALAR) {
      mci_to_words(&node->scalar, trace->words + step.place);
    } else {
      trace->scalars[scalar_step_of(trace, source)].word = step.place;
    }
  } else {
    for (uint32_t i = 0; i < node->operand_count; i++)
      step.operands[i] = (uint8_t)step_of(trace, &trace->records[source->operands[i]]);
    record *exponent = &trace->records[source->operands[1]];
    if (node->op == MCI_OP_POW && exponent->is_scalar && exponent->node->kind != MCI_SCALAR)
      trace->scalars[scalar_step_of(trace, exponent)].is_exponent = true;
  }
  trace->steps[template->recipe.step_count] = step;
  return source->step = template->recipe.step_count++;
}

static mc_status fill_template(tracer *trace, size_t count, const mci_ordinary_way *way) {
  mci_template *template = &trace->template;
  mci_node *stand_ins[MCI_MAX_TEMPLATE_OPERANDS];
  for (size_t i = 0; i < count; i++) {
    const int signature = template->signature[i];
    /* No builder looks into a fused node. */
    stand_ins[i] =
        mci_new_node(MCI_FUSED, (mc_dtype)(signature & MCI_SIGNATURE_DTYPE), 0, NULL, NULL, 0, 0);
    if (!stand_ins[i]) return MC_ERROR_MEMORY;
    stand_ins[i]->flags = signature & MCI_SIGNATURE_WEAK ? MCI_WEAK : 0;
    trace->records[trace->record_count++] =
        (record){stand_ins[i], (int)i, .is_scalar = signature & MCI_SIGNATURE_SCALAR, NONE, NONE};
  }
  const mci_node *result = way->build(way->context, stand_ins);
  if (!result) return mci_pending_status() == MC_ERROR_MEMORY ? MC_ERROR_MEMORY : MC_OK;
  if (result->kind != MCI_MAP || result->flags & MCI_WEAK) return MC_OK;
  const int last = record_of(trace, result, 0);
  if (last == NONE || trace->records[last].is_scalar) return MC_OK;
  step_of(trace, &trace->records[last]);
  template->dtype = result->dtype;
  template->usable = template->input_count > 0;
  return MC_OK;
}

/* Copies bytes to *end, and moves that past them. */
static void *append(char **end, const void *from, size_t bytes) {
  *end += bytes;
  return memcpy(*end - bytes, from, bytes);
}

static mci_template *pack(const tracer *trace) {
  static _Atomic uint32_t recipes;
  const mci_template *draft = &trace->template;
  const size_t word_bytes = draft->word_count * sizeof *trace->words,
               scalar_bytes = draft->scalar_count * sizeof *trace->scalars,
               step_bytes = (size_t)draft->recipe.step_count * sizeof *trace->steps;
  mci_template *template = malloc(sizeof *template + word_bytes + scalar_bytes + step_bytes);
  if (!template) return NULL;
  char *end = (char *)(template + 1);
  *template = *draft;
  template->words = append(&end, trace->words, word_bytes);
  template->scalars = append(&end, trace->scalars, scalar_bytes);
  template->recipe.steps = append(&end, trace->steps, step_bytes);
  template->recipe.number = atomic_fetch_add(&recipes, 1);
  return template;
}

mci_template *mci_trace(const uint8_t *signature, size_t count, const mci_ordinary_way *way) {
  tracer *trace = calloc(1, sizeof *trace);
  if (!trace) return NULL;
  memcpy(trace->template.signature, signature, count);
  const size_t mark = mci_arena_size();
  mci_template *template = fill_template(trace, count, way) == MC_OK ? pack(trace) : NULL;
  mci_rewind(mark);
  free(trace);
  return template;
}

/* Folding what follows a matrix product into it. An assignment of
 *
 *   alpha * permuted product + beta * addend
 *
 * or of a part of that needs no kernel, if the product has no other reader and the addend is in
 * memory. The assignment's value becomes the call, and the vertices under it lose their readers.
 * Where a kernel has to follow in any case, it does all this for nothing, so nothing is folded. */
#include <string.h>

#include "expr/views.h"
#include "jit/products.h"

enum { MAX_DEPTH = 8 };

typedef struct {
  mci_compiler *compiler;
  const int *readers;
  const mci_vertex *root;
  mci_scaling scaling;
  int product, addend;
} match;

static const mci_vertex *vertex_at(const match *found, int id) {
  return mci_vertex_at(found->compiler, id);
}

static bool is_map(const mci_vertex *vertex, mci_op op) {
  return vertex->kind == MCI_MAP && vertex->op == op;
}

/* False unless the vertex is made of scalars alone, and of few. */
static bool add_steps(const match *found, int id, int depth, mci_scalar_formula *formula) {
  const mci_vertex *vertex = vertex_at(found, id);
  const bool applies =
      vertex->kind == MCI_MAP && depth < MAX_DEPTH && mci_formula_takes(vertex->op, vertex->dtype);
  if (!applies && vertex->kind != MCI_SCALAR) return false;
  for (int i = 0; i < vertex->operand_count; i++) {
    if (!add_steps(found, vertex->operands[i], depth + 1, formula)) return false;
  }
  if (formula->count == MCI_MAX_FORMULA) return false;
  formula->steps[formula->count++] =
      (__typeof__(*formula->steps)){applies ? -1 : vertex->slot, vertex->op, vertex->dtype};
  return true;
}

static bool read_formula(const match *found, int id, mci_scalar_formula *formula) {
  if (add_steps(found, id, 0, formula)) return true;
  formula->count = 0;
  return false;
}

/* A GEMM of halves scales in f32, so f32 arithmetic between a product of halves and a result of
 * halves is its own. */
static bool converts(const match *found, const mci_vertex *vertex, mc_dtype from, mc_dtype to) {
  return mci_is_half(found->root->dtype) && is_map(vertex, MCI_OP_CAST) && vertex->dtype == to &&
         vertex_at(found, vertex->operands[0])->dtype == from;
}

/* Steps under a negation, such a widening, or the first multiplication by a scalar. */
static bool take_factor(const match *found, int *id, mci_scalar_formula *factor, bool *negated) {
  const mci_vertex *vertex = vertex_at(found, *id);
  if (is_map(vertex, MCI_OP_NEG) || converts(found, vertex, found->root->dtype, MC_F32)) {
    *negated ^= vertex->op == MCI_OP_NEG;
    *id = vertex->operands[0];
    return true;
  }
  for (int side = 0; is_map(vertex, MCI_OP_MUL) && factor->count == 0 && side < 2; side++) {
    if (!read_formula(found, vertex->operands[side], factor)) continue;
    *id = vertex->operands[!side];
    return true;
  }
  return false;
}

/* If the view only reorders axes, changes `axis_of` from being for its axes to being for its
 * source's. */
static bool take_permutation(const mci_vertex *vertex, int *axis_of) {
  const mci_node *view = vertex->node;
  if (vertex->kind != MCI_VIEW || view->count != view->operands[0]->count) return false;
  const mci_node *source = view->operands[0];
  int moved[MC_MAX_RANK] = {0};
  unsigned taken = 0;
  for (int axis = 0; axis < view->rank; axis++) {
    if (view->shape[axis] == 1) continue;
    const int64_t *step = mci_view_step(view->parameters, source->rank, axis);
    int moves = 0;
    for (int along = 0; along < source->rank; along++) {
      if (step[along] == 0) continue;
      if (step[along] != 1 || source->shape[along] != view->shape[axis] || taken >> along & 1)
        return false;
      taken |= 1U << along;
      moved[along] = axis_of[axis];
      moves++;
    }
    if (moves != 1) return false;
  }
  memcpy(axis_of, moved, sizeof moved);
  return true;
}

static bool has_shape(const mci_node *node, const mci_node *other) {
  return mci_same_shape(node->rank, node->shape, other->rank, other->shape);
}

/* Whether a product or an addend reads what the root reads, and has its dtype. */
static bool goes_with_root(const match *found, const mci_vertex *vertex) {
  return vertex->dtype == found->root->dtype &&
         (vertex->group == found->root->group || vertex->group == MCI_TIMELESS);
}

/* `readers` is how many of the vertex's the match accounts for. */
static bool match_product(match *found, int id, int readers) {
  mci_scaling *scaling = &found->scaling;
  if (!has_shape(vertex_at(found, id)->node, found->root->node)) return false;
  for (int axis = 0; axis < MC_MAX_RANK; axis++) scaling->axis_of[axis] = axis;
  for (int depth = 0; depth < MAX_DEPTH; depth++, readers = 1) {
    const mci_vertex *vertex = vertex_at(found, id);
    if (found->readers[id] != readers || vertex->feeds_library) return false;
    if (vertex->kind == MCI_MATMUL) {
      found->product = id;
      scaling->product = vertex->node;
      return vertex != found->root && !vertex->scaling && goes_with_root(found, vertex);
    }
    if (take_permutation(vertex, scaling->axis_of)) {
      id = vertex->operands[0];
    } else if (!take_factor(found, &id, &scaling->factors.alpha, &scaling->factors.negates_alpha)) {
      return false;
    }
  }
  return false;
}

static bool match_sum(match *found, const mci_vertex *sum, int side, int readers) {
  if (!is_map(sum, MCI_OP_ADD) && !is_map(sum, MCI_OP_SUB)) return false;
  mci_factor_formulas *factors = &found->scaling.factors;
  *(side ? &factors->negates_alpha : &factors->negates_beta) = sum->op == MCI_OP_SUB;
  found->addend = sum->operands[!side];
  for (int depth = 0; depth < MAX_DEPTH &&
                      take_factor(found, &found->addend, &factors->beta, &factors->negates_beta);)
    depth++;
  return goes_with_root(found, vertex_at(found, found->addend)) &&
         match_product(found, sum->operands[side], readers);
}

/* MC_BETA gives where(beta, scaled + beta * addend, scaled). */
static bool match_choice(match *found, const mci_vertex *choice) {
  const int *operands = choice->operands;
  const mci_vertex *sum = vertex_at(found, operands[1]);
  return found->readers[operands[1]] == 1 && is_map(sum, MCI_OP_ADD) &&
         sum->operands[0] == operands[2] &&
         read_formula(found, operands[0], &found->scaling.factors.condition) &&
         match_sum(found, sum, 0, 2);
}

static bool spares_the_kernel(const mci_compiler *compiler, const mci_vertex *call,
                              const mci_output *output) {
  for (int i = 0; i < call->operand_count; i++) {
    if (mci_is_in_the_way(compiler, call, i, output)) return false;
  }
  const int64_t *layouts[] = {call->layout, output->destination->parameters};
  mci_matmul matmul;
  /* The first is for when the destination turns out not to be free. */
  for (int i = 0; i < 2; i++) {
    if (!mci_describe_product(compiler, call, layouts[i], 0, &matmul)) return false;
  }
  if (!matmul.has_addend) return true;
  /* The addend must leave the GEMMs as large as they were, and be read along its rows. */
  mci_vertex plain = *call;
  mci_matmul without;
  plain.operand_count = 2;
  mci_describe_product(compiler, &plain, layouts[1], 0, &without);
  return matmul.m * matmul.n >= without.m * without.n && mci_abs(matmul.addend_columns) <= 1;
}

static bool fold(const match *found, const mci_output *output) {
  mci_compiler *compiler = found->compiler;
  const mci_vertex *product = vertex_at(found, found->product);
  mci_window inputs[3] = {product->inputs[0], product->inputs[1]};
  const bool adds = found->addend != MCI_NOTHING;
  if (adds && !mci_find_window(compiler, found->addend, &inputs[MCI_ADDEND])) return false;
  int64_t *layout = MCI_ALLOCATE(compiler->pool, int64_t, MC_MAX_RANK);
  for (int axis = 0; axis < MC_MAX_RANK; axis++) layout[axis] = product->node->count;
  for (int axis = 0; axis < product->node->rank; axis++) {
    if (product->node->shape[axis] > 1)
      layout[found->scaling.axis_of[axis]] = product->layout[axis];
  }
  mci_vertex call = *product;
  call.node = found->root->node;
  call.group = found->root->group;
  call.operand_count = 2 + adds;
  call.operands[MCI_ADDEND] = adds ? found->addend : 0;
  call.layout = layout;
  call.inputs = mci_pool_copy(compiler->pool, inputs, sizeof inputs);
  call.scaling = mci_pool_copy(compiler->pool, &found->scaling, sizeof found->scaling);
  if (!spares_the_kernel(compiler, &call, output)) return false;
  if (adds) mci_vertex_at(compiler, inputs[MCI_ADDEND].vertex)->feeds_library = true;
  *mci_vertex_at(compiler, output->value) = call;
  return true;
}

static void fold_output(mci_compiler *compiler, const int *readers, const mci_output *output) {
  const mci_vertex *root = mci_vertex_at(compiler, output->value);
  if (output->guard != MCI_NOTHING || output->destination->kind != MCI_TENSOR || root->layout ||
      !has_shape(root->node, output->destination)) {
    return;
  }
  const match start = {compiler, readers, root, .addend = MCI_NOTHING};
  const bool narrows = converts(&start, root, MC_F32, root->dtype);
  const int top = narrows ? root->operands[0] : output->value;
  if (narrows && readers[top] > 1) return;
  const mci_vertex *value = mci_vertex_at(compiler, top);
  const bool sums = is_map(value, MCI_OP_ADD) || is_map(value, MCI_OP_SUB);
  for (int side = 0; side <= sums; side++) {
    match found = start;
    const bool matches = sums                          ? match_sum(&found, value, side, 1)
                         : is_map(value, MCI_OP_WHERE) ? match_choice(&found, value)
                                                       : match_product(&found, top, readers[top]);
    if (matches && fold(&found, output)) return;
  }
}

/* NULL if there is no product. A destination's indices are integers, which no product is. */
static const int *count_readers(mci_compiler *compiler) {
  int first = 0;
  while (first < compiler->vertices.count && mci_vertex_at(compiler, first)->kind != MCI_MATMUL)
    first++;
  if (first == compiler->vertices.count) return NULL;
  int *readers = MCI_ALLOCATE(compiler->pool, int, compiler->vertices.count);
  for (int id = first; id < compiler->vertices.count; id++) {
    const mci_vertex *vertex = mci_vertex_at(compiler, id);
    for (int i = 0; i < vertex->operand_count; i++) readers[vertex->operands[i]]++;
  }
  for (int i = 0; i < compiler->stages.count; i++) {
    const mci_stage *stage = &compiler->stages.items[i];
    for (int k = 0; k < stage->outputs.count; k++) readers[stage->outputs.items[k].value]++;
  }
  return readers;
}

void mci_fold_into_products(mci_compiler *compiler) {
  const int *readers = count_readers(compiler);
  for (int i = 0; readers && i < compiler->stages.count; i++) {
    const mci_stage *stage = &compiler->stages.items[i];
    for (int k = 0; k < stage->outputs.count; k++)
      fold_output(compiler, readers, &stage->outputs.items[k]);
  }
}

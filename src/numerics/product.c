/* The product of two operands. BLAS does what it is good at; the rest is products and sums, which
 * fuse. */
#include "numerics/product.h"

#include <limits.h>

#include "expr/elementwise.h"
#include "expr/views.h"
#include "numerics/reductions.h"

/* Where a mode of the result comes from, as bits. */
enum { LEFT = 1, RIGHT = 2, BOTH = 3 };

/* Its modes are numbered anew: first the result's axes, then those that are summed. */
typedef struct {
  mci_moded operands[2];
  mc_dtype dtype;
  int rank, mode_count;
  int64_t size[2 * MC_MAX_RANK];
  int source[MC_MAX_RANK];
  int64_t batch, m, n, k;
} pair;

int mci_axis_of_mode(const mci_moded *operand, int mode) {
  for (int axis = 0; axis < operand->node->rank; axis++) {
    if (operand->modes[axis] == mode && operand->node->shape[axis] != 1) return axis;
  }
  return -1;
}

static void add_modes(mci_view *view, const mci_moded *operand, const mci_mode_list *wanted) {
  for (int i = 0; i < wanted->rank; i++) {
    const int axis = mci_axis_of_mode(operand, wanted->modes[i]);
    mci_view_add_axis(view, axis < 0 ? 1 : operand->node->shape[axis], axis, axis >= 0);
  }
}

mci_node *mci_arrange_modes(const mci_moded *operand, const mci_mode_list *wanted) {
  if (!operand->node) return NULL;
  mci_view view;
  mci_view_begin(&view, operand->node);
  add_modes(&view, operand, wanted);
  return mci_apply_view(operand->node, &view);
}

static mci_mode_list first_modes(int count) {
  mci_mode_list list = {.rank = count};
  for (int i = 0; i < count; i++) list.modes[i] = i;
  return list;
}

static void take_mode(pair *both, const mci_moded *const given[2], int mode) {
  const int number = both->mode_count++;
  int source = 0;
  both->size[number] = 1;
  for (int side = 0; side < 2; side++) {
    const int axis = mci_axis_of_mode(given[side], mode);
    if (axis < 0) continue;
    both->operands[side].modes[axis] = number;
    both->size[number] = given[side]->node->shape[axis];
    source |= 1 << side;
  }
  if (number < both->rank) both->source[number] = source;
  int64_t *total = number >= both->rank ? &both->k
                   : source == LEFT     ? &both->m
                   : source == RIGHT    ? &both->n
                                        : &both->batch;
  *total *= both->size[number];
}

static void pair_up(pair *both, const mci_moded *const given[2], const mci_mode_list *result) {
  *both = (pair){
      .dtype = given[0]->node->dtype, .rank = result->rank, .batch = 1, .m = 1, .n = 1, .k = 1};
  for (int side = 0; side < 2; side++) {
    both->operands[side].node = given[side]->node;
    for (int axis = 0; axis < MC_MAX_RANK; axis++) both->operands[side].modes[axis] = MCI_NO_MODE;
  }
  for (int axis = 0; axis < result->rank; axis++) take_mode(both, given, result->modes[axis]);
  const mci_node *left = given[0]->node;
  for (int axis = 0; axis < left->rank; axis++) {
    if (left->shape[axis] != 1 && both->operands[0].modes[axis] == MCI_NO_MODE)
      take_mode(both, given, given[0]->modes[axis]);
  }
}

/* Its parameter tells mci_check_compute that it belongs to a contraction. */
static mci_node *multiply(mci_node *left, mci_node *right) {
  if (!left || !right) return NULL;
  const mc_dtype dtype = mci_working_dtype(left->dtype);
  mci_node *operands[] = {mci_cast(left, dtype), mci_cast(right, dtype)};
  mci_node *node =
      operands[0] && operands[1] ? mci_broadcast_node(MCI_MAP, dtype, operands, 2, 1) : NULL;
  if (!node) return NULL;
  node->op = dtype == MC_BOOL ? MCI_OP_BITAND : MCI_OP_MUL;
  node->parameters[0] = 0;
  return node;
}

static mci_node *composed_product(const pair *both) {
  const mci_mode_list all = first_modes(both->mode_count);
  const uint32_t summed = (1U << both->mode_count) - (1U << both->rank);
  mci_node *terms = multiply(mci_arrange_modes(&both->operands[0], &all),
                             mci_arrange_modes(&both->operands[1], &all));
  return mci_remove_axes(mci_reduce(both->dtype == MC_BOOL ? MCI_MAX : MCI_SUM, terms, summed),
                         summed);
}

/* With so few terms BLAS spends its time on calls and on packing, where a kernel would have the
 * result. A product with few results is not worth compiling for. */
static bool is_worth_unrolling(const pair *both) {
  enum { FEW_TERMS = 4, SMALL_SIDE = 16, MANY_RESULTS = 4096 };
  const int64_t results = both->batch * both->m * both->n;
  if (results < MANY_RESULTS) return false;
  if (both->k <= FEW_TERMS) return true;
  /* One call gives the last run of one operand's modes, and a run of the other's before it. */
  int64_t sides[2] = {1, 1};
  for (int axis = both->rank - 1, run = -1, source = 0; axis >= 0; axis--) {
    if (!both->source[axis]) continue;
    run += both->source[axis] != source;
    source = both->source[axis];
    if (source == BOTH || run == 2) break;
    sides[run] *= both->size[axis];
  }
  if (sides[0] > SMALL_SIDE || sides[1] > SMALL_SIDE) return false;
  /* Each term costs twice as much if it is complex, or if the rows are too short for a vector. */
  return both->k <= SMALL_SIDE >> (mci_is_complex(both->dtype) + (sides[0] < SMALL_SIDE / 2));
}

/* An operand's share of one term of every result. */
static mci_node *factor_of(const pair *both, const mci_moded *operand, int64_t term) {
  const mci_mode_list result = first_modes(both->rank);
  mci_view view;
  mci_view_begin(&view, operand->node);
  for (int mode = both->mode_count - 1; mode >= both->rank; term /= both->size[mode--])
    view.start[mci_axis_of_mode(operand, mode)] = term % both->size[mode];
  add_modes(&view, operand, &result);
  return mci_apply_view(operand->node, &view);
}

static mci_node *unrolled_product(const pair *both) {
  mci_node *total = NULL;
  for (int64_t i = 0; i < both->k; i++) {
    mci_node *term =
        multiply(factor_of(both, &both->operands[0], i), factor_of(both, &both->operands[1], i));
    total = i ? mci_binary(MCI_OP_ADD, total, term) : term;
  }
  return total;
}

static mci_node *library_product(const pair *both) {
  mci_node *operands[] = {both->operands[0].node, both->operands[1].node};
  mci_node *node = mci_new_node(MCI_MATMUL, both->dtype, both->rank, both->size, operands, 2,
                                (size_t)operands[0]->rank + (size_t)operands[1]->rank);
  for (int side = 0, next = 0; node && side < 2; side++) {
    for (int axis = 0; axis < operands[side]->rank; axis++)
      node->parameters[next++] = both->operands[side].modes[axis];
  }
  return node;
}

enum { CHUNKS = 64, LEAST_CHUNK = 1024, FEW_RESULTS = 1024, CHUNK_MODE = 2 * MC_MAX_RANK };

/* A stack of equal parts of the first summed mode, in the working dtype. */
static mci_moded chunks_of(const pair *both, int side, int64_t first, int64_t count,
                           int64_t length) {
  const mci_moded *whole = &both->operands[side];
  const int along = mci_axis_of_mode(whole, both->rank);
  mci_moded chunks = {.modes = {CHUNK_MODE}};
  mci_view view;
  mci_view_begin(&view, whole->node);
  view.start[along] = first;
  mci_view_add_axis(&view, count, along, length);
  for (int axis = 0; axis < whole->node->rank; axis++) {
    mci_view_add_axis(&view, axis == along ? length : whole->node->shape[axis], axis, 1);
    chunks.modes[axis + 1] = whole->modes[axis];
  }
  chunks.node = mci_cast(mci_apply_view(whole->node, &view), mci_working_dtype(both->dtype));
  return chunks;
}

static mci_node *sum_of_chunks(const pair *both, int64_t first, int64_t count, int64_t length) {
  const mci_moded left = chunks_of(both, 0, first, count, length),
                  right = chunks_of(both, 1, first, count, length);
  if (!left.node || !right.node) return NULL;
  mci_mode_list result = {both->rank + 1, {CHUNK_MODE}};
  for (int axis = 0; axis < both->rank; axis++) result.modes[axis + 1] = axis;
  pair chunks;
  pair_up(&chunks, (const mci_moded *[]){&left, &right}, &result);
  return mci_remove_axes(mci_reduce(MCI_SUM, library_product(&chunks), 1), 1);
}

/* A few results of many terms cannot be shared among threads, but a batch of partial sums can. */
static bool is_worth_chunking(const pair *both) {
  const int64_t rank =
      mci_max(both->rank, mci_max(both->operands[0].node->rank, both->operands[1].node->rank));
  return both->batch == 1 && both->m * both->n <= FEW_RESULTS && both->k / CHUNKS >= LEAST_CHUNK &&
         rank < MC_MAX_RANK;
}

static mci_node *chunked_product(const pair *both) {
  const int64_t size = both->size[both->rank], count = mci_min(size, CHUNKS), rest = size % count;
  mci_node *total = sum_of_chunks(both, 0, count, size / count);
  return rest ? mci_binary(MCI_OP_ADD, total, sum_of_chunks(both, size - rest, 1, rest)) : total;
}

static void list_modes_from(const pair *both, int source, mci_mode_list *list) {
  for (int mode = 0; mode < both->rank; mode++) {
    if (both->source[mode] == source) list->modes[list->rank++] = mode;
  }
}

/* For more modes than a node may have axes: a product of stacks of matrices, reshaped. */
static mci_node *grouped_product(const pair *both) {
  mci_moded stacks[2] = {{.modes = {0, 1, 3}}, {.modes = {0, 2, 3}}};
  for (int side = 0; side < 2; side++) {
    mci_mode_list order = {0};
    list_modes_from(both, BOTH, &order);
    list_modes_from(both, 1 << side, &order);
    for (int mode = both->rank; mode < both->mode_count; mode++) order.modes[order.rank++] = mode;
    stacks[side].node = mci_reshape(mci_arrange_modes(&both->operands[side], &order), 3,
                                    (int64_t[]){both->batch, side ? both->n : both->m, both->k});
  }
  mci_mode_list order = {0};
  list_modes_from(both, BOTH, &order);
  list_modes_from(both, LEFT, &order);
  list_modes_from(both, RIGHT, &order);
  mci_moded whole = {0};
  int64_t shape[MC_MAX_RANK];
  for (int axis = 0; axis < order.rank; axis++) {
    whole.modes[axis] = order.modes[axis];
    shape[axis] = both->size[order.modes[axis]];
  }
  const mci_mode_list matrices = first_modes(3), result = first_modes(both->rank);
  whole.node = mci_reshape(mci_product(&stacks[0], &stacks[1], &matrices, MCI_PREFER_KERNEL),
                           order.rank, shape);
  return mci_arrange_modes(&whole, &result);
}

/* A dot product is more accurate as a sum. A product with a vector is bound by memory, and so gains
 * nothing from BLAS. */
static bool is_for_a_kernel(const pair *both, mci_small_products preference) {
  enum { SMALL_WORK = 512 };
  if (!mci_is_inexact(both->dtype) || both->k == 1 || both->m * both->n == 1 ||
      mci_max(mci_max(both->m, both->n), both->k) > INT_MAX) {
    return true;
  }
  return preference == MCI_PREFER_KERNEL &&
         (both->m == 1 || both->n == 1 || both->m * both->n <= SMALL_WORK / both->k);
}

static mci_node *product_of(const pair *both, mci_small_products preference) {
  if (mci_is_inexact(both->dtype) && both->m * both->n > 1 && is_worth_unrolling(both))
    return unrolled_product(both);
  if (is_for_a_kernel(both, preference))
    return both->mode_count <= MC_MAX_RANK ? composed_product(both) : grouped_product(both);
  return is_worth_chunking(both) ? chunked_product(both) : library_product(both);
}

mci_node *mci_product(const mci_moded *left, const mci_moded *right, const mci_mode_list *result,
                      mci_small_products preference) {
  if (!left->node || !right->node) return NULL;
  pair both;
  pair_up(&both, (const mci_moded *[]){left, right}, result);
  int64_t results;
  if (mci_check_shape(both.rank, both.size, &results) != MC_OK) return NULL;
  if (results == 0 || both.k == 0) return mci_filled(both.dtype, both.rank, both.size, 0);
  return mci_cast(product_of(&both, preference), both.dtype);
}

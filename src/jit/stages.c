/* Cutting the graph into stages. The vertices are visited from the outputs down, so each is seen
 * when all the requests for it are known. It is then either fused into each requesting stage, which
 * passes the requests on to its operands, or stored by a new stage and loaded. */
#include <stdlib.h>

#include "expr/indexing.h"
#include "jit/calls.h"
#include "jit/render/render.h"

enum {
  MAX_WEIGHT = 384,         /* keeps compile times short */
  MAX_ARGUMENT_WORDS = 400, /* keeps CUDA's parameters near 4 KiB */
  MAX_REQUESTS = 16,        /* keeps views of views from multiplying */
};

/* In additions, beside the op table's costs. */
static const double load_cost = 4, store_cost = 8, launch_cost = 65536;
/* A value that is larger than anything it is made from is recomputed, to spare memory. */
static const int64_t large_temporary = INT64_C(1) << 26;

typedef struct {
  mci_compiler *compiler;
  mci_interner keys; /* of the requests, so numbered as they are */
} cutting;

static mci_request *request_at(const cutting *cut, int id) {
  return &cut->compiler->requests.items[id];
}

static mci_stage *enter_stage(const cutting *cut, int id) {
  mci_stage *stage = &cut->compiler->stages.items[id];
  cut->compiler->places.extent = stage->extent;
  return stage;
}

static void note_reader(mci_vertex *vertex, int group) {
  vertex->first_reader = (int)mci_min(vertex->first_reader, group);
}

static int request(cutting *cut, int vertex, int stage, int place, bool in_sweep) {
  mci_compiler *compiler = cut->compiler;
  const int key[] = {vertex, stage, place};
  const int id = mci_intern(compiler->pool, &cut->keys, key, sizeof key);
  if (id == compiler->requests.count) {
    mci_vertex *wanted = mci_vertex_at(compiler, vertex);
    wanted->requests =
        MCI_PUSH(compiler->pool, compiler->requests,
                 (mci_request){vertex, stage, place, .next_of_vertex = wanted->requests});
    note_reader(wanted, compiler->stages.items[stage].group);
    compiler->stages.items[stage].inputs++;
  }
  request_at(cut, id)->in_sweep |= in_sweep;
  return id;
}

/* For an operand that broadcasts to a node at `place`. */
static int request_operand(cutting *cut, int vertex, int stage, int place, const mci_node *node,
                           bool in_sweep) {
  const mci_node *operand = mci_vertex_at(cut->compiler, vertex)->node;
  return request(cut, vertex, stage,
                 mci_broadcast_place(&cut->compiler->places, place, node->rank, operand), in_sweep);
}

static void open_output(cutting *cut, int stage, mci_output *output) {
  mci_places *places = &cut->compiler->places;
  const mci_node *node = output->destination;
  int place = mci_identity_place(places, node), *index = output->indices;
  output->value = request_operand(cut, output->value, stage, place, node, false);
  if (output->guard != MCI_NOTHING)
    output->guard = request_operand(cut, output->guard, stage, place, node, false);
  for (; output->buffer != MCI_NOTHING && node->kind != MCI_TENSOR; node = node->operands[0]) {
    if (node->kind == MCI_GATHER) {
      *index = request_operand(cut, *index, stage, place, node, false);
      place = mci_gathered_place(places, place, node, *index++);
    } else {
      place = mci_source_place(places, place, node);
    }
  }
  output->place = place;
}

static void open_stage(cutting *cut, int id) {
  mci_stage *stage = enter_stage(cut, id);
  const mci_node *shape = stage->outputs.items[0].destination;
  stage->requests = MCI_NOTHING;
  stage->loop_count = shape->rank;
  for (int axis = 0; axis < shape->rank; axis++) {
    stage->extent[axis] = shape->shape[axis];
    stage->outer_loops |= (uint64_t)(shape->shape[axis] > 1) << axis;
  }
  for (int i = 0; i < stage->outputs.count; i++) open_output(cut, id, &stage->outputs.items[i]);
  stage->inputs += stage->outputs.count;
}

static double iterations(const mci_stage *stage, uint64_t loops) {
  double count = 1;
  for (int loop = 0; loop < stage->loop_count; loop++)
    count *= loops >> loop & 1 ? (double)stage->extent[loop] : 1;
  return count;
}

static bool reduces_last_axes(const mci_node *node) {
  for (int axis = __builtin_ctzll((uint64_t)node->parameters[0]); axis < node->rank; axis++) {
    if (node->shape[axis] > 1) return false;
  }
  return true;
}

/* Lists the loops, if they are as long as a reduction's axes. */
static bool match_loops(const mci_stage *stage, uint64_t loops, const mci_node *node, int *list) {
  for (uint64_t axes = (uint64_t)node->parameters[0]; axes; axes &= axes - 1, loops &= loops - 1) {
    if (!loops ||
        stage->extent[__builtin_ctzll(loops)] != node->operands[0]->shape[__builtin_ctzll(axes)]) {
      return false;
    }
    *list++ = __builtin_ctzll(loops);
  }
  return loops == 0;
}

/* A reduction is fused only where each of its results is computed once: its place must follow the
 * stage's outer loops. If the stage has inner loops, or further axes that can become them, it
 * sweeps those. So a row can be reduced and then used, again and again, while it is in cache. */
static bool fuse_reduction(cutting *cut, const mci_request *wanted) {
  mci_compiler *compiler = cut->compiler;
  const mci_node *node = mci_vertex_at(compiler, wanted->vertex)->node;
  mci_stage *stage = enter_stage(cut, wanted->stage);
  bool one_to_one;
  const uint64_t used = mci_place_loops(&compiler->places, wanted->place, node->rank, &one_to_one);
  if (!one_to_one || mci_is_scatter(stage) || (stage->reduction && used != stage->outer_loops))
    return false;
  const uint64_t rest = stage->reduction ? mci_inner_loops(stage) : stage->outer_loops & ~used;
  int inner[MC_MAX_RANK] = {0}, count = 0;
  if (!rest) {
    for (int axis = 0; axis < node->rank; axis++) {
      if (!(node->parameters[0] >> axis & 1)) continue;
      stage->extent[stage->loop_count] = node->operands[0]->shape[axis];
      inner[count++] = stage->loop_count++;
    }
  } else {
    if (!match_loops(stage, rest, node, inner)) return false;
    count = __builtin_popcountll(rest);
    const bool rows =
        reduces_last_axes(node) && (!stage->reduction || reduces_last_axes(stage->reduction));
    const bool sweeps_again =
        wanted->in_sweep || inner[0] < stage->outputs.items[0].destination->rank;
    if (sweeps_again
            ? !rows || used >> inner[0] ||
                  !mci_dialect_of(compiler->target)
                       ->keeps_rows(iterations(stage, used), iterations(stage, rest))
            : !rows && stage->reduction && node->parameters[0] != stage->reduction->parameters[0]) {
      return false;
    }
  }
  if (!stage->reduction) stage->reduction = node;
  stage->outer_loops = used;
  stage->inner_count = count;
  for (int i = 0; i < count; i++) stage->inner[i] = inner[i];
  return true;
}

/* How often a request is computed. What the later loops do not change is hoisted out of them. */
static double evaluations(const cutting *cut, const mci_request *wanted) {
  const mci_stage *stage = enter_stage(cut, wanted->stage);
  bool one_to_one;
  const uint64_t used =
      mci_place_loops(&cut->compiler->places, wanted->place,
                      mci_vertex_at(cut->compiler, wanted->vertex)->node->rank, &one_to_one);
  const int end = used ? 64 - __builtin_clzll(used) : 0;
  const int limit =
      wanted->in_sweep ? stage->loop_count : stage->outputs.items[0].destination->rank;
  return iterations(stage, mci_first_loops(end < limit ? end : limit));
}

static bool is_full(const mci_stage *stage) {
  return stage->weight > MAX_WEIGHT || stage->inputs * (2 + stage->loop_count) > MAX_ARGUMENT_WORDS;
}

static bool moves_with(const cutting *cut, int place, int axis, int loop) {
  const mci_places *places = &cut->compiler->places;
  const mci_index *index = mci_index_at(places, mci_place_at(places, place)[axis]);
  for (int64_t i = 0; i < index->term_count; i++) {
    if (index->terms[i].variable == loop) return true;
  }
  return false;
}

/* The host transposes in tiles only what has plain strides. So a large block that is read across
 * its rows is quicker copied first, unless memory is short. */
static bool is_block_read_across(const cutting *cut, const mci_vertex *vertex) {
  enum { LEAST_ELEMENTS = 4096 };
  const mci_target *target = cut->compiler->target;
  const mci_node *node = vertex->node;
  const int last = node->rank - 1;
  if (vertex->kind != MCI_GATHER || node->op == MCI_CHECKED || last < 1 ||
      mci_gather_axis(node) != last || node->count < LEAST_ELEMENTS ||
      mci_min(node->shape[last - 1], node->shape[last]) < MCI_LEAST_TILE ||
      target->dialect != MCI_HOST_DIALECT || target->preferences.batches) {
    return false;
  }
  const mci_request *wanted = request_at(cut, vertex->requests);
  const mci_node *result = cut->compiler->stages.items[wanted->stage].outputs.items[0].destination;
  const int row = result->rank - 1;
  return !wanted->in_sweep && moves_with(cut, wanted->place, last - 1, row) &&
         !moves_with(cut, wanted->place, last, row) &&
         (result->kind == MCI_TENSOR ? result->parameters[row] == 1 : result->kind != MCI_VIEW);
}

static bool should_store(cutting *cut, const mci_vertex *vertex) {
  if (vertex->stored) return true;
  if (mci_is_arguments(vertex)) return false;
  int count = 0;
  bool full = false;
  double total = 0;
  for (int id = vertex->requests; id != MCI_NOTHING;
       id = request_at(cut, id)->next_of_vertex, count++) {
    const mci_stage *stage = &cut->compiler->stages.items[request_at(cut, id)->stage];
    /* Its tensors may have changed by then. */
    if (vertex->group != MCI_TIMELESS && vertex->group < stage->group) return true;
    full |= is_full(stage);
    total += evaluations(cut, request_at(cut, id));
  }
  if (vertex->kind == MCI_REDUCE) {
    return count > 1 || full || !fuse_reduction(cut, request_at(cut, vertex->requests));
  }
  /* A view may repeat its source, which is then the better thing to store. */
  if (vertex->kind == MCI_VIEW || (vertex->operand_count == 0 && vertex->kind != MCI_RANDOM))
    return false;
  if (full || (count > MAX_REQUESTS && vertex->cost > load_cost)) return true;
  const double elements = (double)vertex->node->count;
  if (vertex->node->count > mci_max(vertex->footprint, large_temporary)) return false;
  if (count == 1 && total >= elements && is_block_read_across(cut, vertex)) return true;
  return (vertex->cost - load_cost) * (total - elements) > store_cost * elements + launch_cost &&
         vertex->cost > load_cost;
}

static void settle(cutting *cut, int id, bool loaded) {
  mci_compiler *compiler = cut->compiler;
  const mci_request wanted = *request_at(cut, id);
  const mci_vertex *vertex = mci_vertex_at(compiler, wanted.vertex);
  mci_stage *stage = enter_stage(cut, wanted.stage);
  request_at(cut, id)->loaded = loaded;
  request_at(cut, id)->next_in_stage = stage->requests;
  stage->requests = id;
  if (loaded || vertex->kind == MCI_TENSOR) return;
  stage->inputs -= vertex->kind != MCI_RANDOM;
  stage->weight += vertex->kind == MCI_MAP
                       ? 1 + (int)mci_min(mci_map_cost(compiler, vertex), MAX_WEIGHT) / 8
                   : vertex->kind == MCI_SCALAR || vertex->kind == MCI_FAULT ? 1
                                                                             : 16;
  for (int i = vertex->operand_count; i--;) { /* A gather's source needs its index. */
    mci_places *places = &compiler->places;
    const mci_node *node = vertex->node,
                   *operand = mci_vertex_at(compiler, vertex->operands[i])->node;
    const int place =
        mci_broadcasts_operand(vertex->kind, i)
            ? mci_broadcast_place(places, wanted.place, node->rank, operand)
        : vertex->kind == MCI_GATHER
            ? mci_gathered_place(places, wanted.place, node, request_at(cut, id)->operands[1])
        : vertex->kind == MCI_REDUCE ? mci_reduced_place(places, wanted.place, node, stage->inner)
                                     : mci_source_place(places, wanted.place, node);
    const int passed = request(cut, vertex->operands[i], wanted.stage, place,
                               wanted.in_sweep || vertex->kind == MCI_REDUCE);
    request_at(cut, id)->operands[i] = passed;
  }
}

/* Adds a stage for each part under a join, which writes from `start` on in the root's buffer. */
static void store_parts(cutting *cut, mci_stage blank, int join, int64_t start) {
  mci_compiler *compiler = cut->compiler;
  const mci_vertex *vertex = mci_vertex_at(compiler, join);
  const int axis = (int)vertex->node->parameters[0];
  for (int i = 0; i < 2; i++) {
    const int id = vertex->operands[i];
    const mci_vertex *part = mci_vertex_at(compiler, id);
    const mci_node *shape = vertex->node->operands[i];
    if (part->kind == MCI_JOIN && part->node->op == MCI_BRANCH_OF_JOIN) {
      store_parts(cut, blank, id, start);
    } else {
      const int stage = MCI_PUSH(compiler->pool, compiler->stages, blank);
      (void)MCI_PUSH(compiler->pool, compiler->stages.items[stage].outputs,
                     (mci_output){shape, MCI_NOTHING, id, .guard = MCI_NOTHING});
      open_stage(cut, stage);
      int *place = &compiler->stages.items[stage].outputs.items[0].place;
      *place = mci_shifted_place(&compiler->places, *place, shape->rank, axis, start);
    }
    start += shape->shape[axis];
  }
}

static void store(cutting *cut, int id) {
  mci_compiler *compiler = cut->compiler;
  mci_vertex *vertex = mci_vertex_at(compiler, id);
  vertex->stored = true;
  const int group = vertex->group == MCI_TIMELESS ? vertex->first_reader : vertex->group;
  if (vertex->kind == MCI_OUTPUT) {
    note_reader(mci_vertex_at(compiler, vertex->operands[0]), group);
    return;
  }
  const mci_stage blank = {.group = group, .root = id, .requests = MCI_NOTHING};
  if (vertex->kind == MCI_JOIN) {
    store_parts(cut, blank, id, 0);
    return;
  }
  const int stage = MCI_PUSH(compiler->pool, compiler->stages, blank);
  if (mci_is_library_call(vertex)) {
    for (int i = 0; i < vertex->operand_count; i++)
      note_reader(mci_vertex_at(compiler, vertex->inputs[i].vertex), group);
    return;
  }
  (void)MCI_PUSH(compiler->pool, compiler->stages.items[stage].outputs,
                 (mci_output){vertex->node, MCI_NOTHING, id, .guard = MCI_NOTHING});
  open_stage(cut, stage);
  const int own = compiler->stages.items[stage].outputs.items[0].value;
  if (vertex->kind == MCI_REDUCE) fuse_reduction(cut, request_at(cut, own));
  settle(cut, own, false);
}

void mci_cut_stages(mci_compiler *compiler) {
  cutting cut = {.compiler = compiler};
  for (int stage = 0; stage < compiler->stages.count; stage++) open_stage(&cut, stage);
  for (int id = compiler->vertices.count - 1; id >= 0; id--) {
    const mci_vertex *vertex = mci_vertex_at(compiler, id);
    if (vertex->first_reader == MCI_NEVER) continue;
    const bool stored = should_store(&cut, vertex);
    for (int wanted = vertex->requests; wanted != MCI_NOTHING;
         wanted = request_at(&cut, wanted)->next_of_vertex) {
      settle(&cut, wanted, stored);
    }
    if (stored) store(&cut, id);
  }
}

static int compare_stages(const void *first, const void *second, void *stages) {
  const int a = *(const int *)first, b = *(const int *)second;
  const mci_stage *left = (const mci_stage *)stages + a, *right = (const mci_stage *)stages + b;
  if (left->group != right->group) return left->group - right->group;
  return left->root != right->root ? (left->root < right->root ? -1 : 1) : a - b;
}

int *mci_order_stages(mci_compiler *compiler) {
  int *order = MCI_ALLOCATE(compiler->pool, int, compiler->stages.count);
  for (int i = 0; i < compiler->stages.count; i++) order[i] = i;
  qsort_r(order, (size_t)compiler->stages.count, sizeof *order, compare_stages,
          compiler->stages.items);
  return order;
}

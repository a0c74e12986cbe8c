/* FFTs and matrix products. A library reads its inputs where they lie if it can take their strides;
 * otherwise a kernel lays them out for it. */
#include "jit/library.h"

#include <string.h>

#include "core/layout.h"
#include "expr/views.h"

/* Dense, with the transformed axis last. */
static const int64_t *natural_layout(mci_compiler *compiler, const mci_node *call,
                                     const mci_node *data) {
  const int last = call->kind == MCI_FFT ? (int)call->parameters[0] : data->rank - 1;
  int64_t *strides = MCI_ALLOCATE(compiler->pool, int64_t, data->rank);
  int64_t stride = data->shape[last];
  strides[last] = 1;
  for (int axis = data->rank - 1; axis >= 0; axis--) {
    if (axis == last) continue;
    strides[axis] = stride;
    stride *= data->shape[axis];
  }
  return strides;
}

static bool is_aligned(const mci_compiler *compiler, const mci_window *window) {
  const mci_vertex *base = mci_vertex_at(compiler, window->vertex);
  return window->offset * mci_dtype_bytes(base->dtype) % 16 == 0 &&
         (base->kind != MCI_TENSOR || mci_is_aligned_buffer(compiler, base->slot));
}

static bool describe_fft(const mci_compiler *compiler, const mci_node *node,
                         const mci_window *input, const int64_t *output, bool aligned,
                         int64_t block_rows, mci_fft *fft) {
  mc_shape shape = mci_shape_of(node);
  if (block_rows) {
    shape.dim[0] = block_rows;
    aligned = aligned && block_rows * output[0] * mci_dtype_bytes(node->dtype) % 16 == 0 &&
              block_rows * input->strides[0] * mci_dtype_bytes(node->operands[0]->dtype) % 16 == 0;
  }
  const int along = (int)node->parameters[0];
  memset(fft, 0, sizeof *fft);
  fft->kind = (mci_fft_kind)node->op;
  fft->precision = mci_real_dtype(node->dtype);
  fft->aligned = aligned && is_aligned(compiler, input);
  fft->length = node->parameters[1];
  fft->input_stride = input->strides[along];
  fft->output_stride = output[along];
  int order[MC_MAX_RANK], count = 0;
  for (int axis = 0; axis < node->rank; axis++) {
    if (axis == along || shape.dim[axis] == 1) continue;
    int at = count++;
    for (; at && mci_abs(input->strides[order[at - 1]]) < mci_abs(input->strides[axis]); at--) {
      order[at] = order[at - 1];
    }
    order[at] = axis;
  }
  for (int i = 0; i < count; i++) {
    __typeof__(*fft->batch) next = {shape.dim[order[i]], input->strides[order[i]],
                                    output[order[i]]};
    const __typeof__(*fft->batch) *last = fft->batch_rank ? &fft->batch[fft->batch_rank - 1] : NULL;
    if (last && last->input_stride == next.size * next.input_stride &&
        last->output_stride == next.size * next.output_stride) {
      next.size *= last->size;
      fft->batch_rank--;
    }
    fft->batch[fft->batch_rank++] = next;
  }
  return compiler->target->takes_fft(fft);
}

/* Whether elements are at i * leading + j. */
static bool is_by_rows(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride,
                       int64_t *leading) {
  *leading = rows == 1 ? columns : row_stride;
  return (columns == 1 || column_stride == 1) && *leading >= columns && *leading <= INT_MAX;
}

static bool describe_matrix(const mci_node *node, const int64_t *strides, int which,
                            mci_matmul *matmul) {
  const int rank = node->rank;
  const int64_t *shape = node->shape + rank - 2, *last = strides + rank - 2;
  for (int axis = 0; axis < rank - 2; axis++) {
    if (node->shape[axis] > 1 && strides[axis] < 0) return false;
  }
  matmul->transposed[which] =
      !is_by_rows(shape[0], shape[1], last[0], last[1], &matmul->leading[which]);
  return !matmul->transposed[which] ||
         (which != MCI_PRODUCT &&
          is_by_rows(shape[1], shape[0], last[1], last[0], &matmul->leading[which]));
}

/* A stack of left matrices that share a right one is one tall matrix, if the rows run on evenly. */
static void stack_rows(mci_matmul *matmul) {
  if (matmul->batch_rank == 0) return;
  const __typeof__(*matmul->batch) *last = &matmul->batch[matmul->batch_rank - 1];
  if (last->stride[MCI_RIGHT] == 0 && !matmul->transposed[MCI_LEFT] &&
      last->stride[MCI_LEFT] == matmul->m * matmul->leading[MCI_LEFT] &&
      last->stride[MCI_PRODUCT] == matmul->m * matmul->leading[MCI_PRODUCT] &&
      matmul->m * last->size <= INT_MAX) {
    matmul->m *= last->size;
    matmul->batch_rank--;
  }
}

static bool describe_matmul(const mci_node *node, const mci_window *inputs, const int64_t *output,
                            int64_t block_rows, mci_matmul *matmul) {
  const mci_node *nodes[MCI_MATRICES] = {node->operands[0], node->operands[1], node};
  const int64_t *strides[MCI_MATRICES] = {inputs[0].strides, inputs[1].strides, output};
  const int rank = node->rank;
  *matmul = (mci_matmul){.dtype = node->dtype,
                         .m = rank == 2 && block_rows ? block_rows : node->shape[rank - 2],
                         .n = node->shape[rank - 1],
                         .k = nodes[MCI_LEFT]->shape[rank - 1]};
  for (int which = 0; which < MCI_MATRICES; which++) {
    if (!describe_matrix(nodes[which], strides[which], which, matmul)) return false;
  }
  for (int axis = 0; axis < rank - 2; axis++) {
    __typeof__(*matmul->batch) next = {axis == 0 && block_rows ? block_rows : node->shape[axis],
                                       {0}};
    if (next.size == 1) continue;
    bool merges = matmul->batch_rank > 0;
    for (int which = 0; which < MCI_MATRICES; which++) {
      next.stride[which] = nodes[which]->shape[axis] == 1 ? 0 : strides[which][axis];
      merges = merges && matmul->batch[matmul->batch_rank - 1].stride[which] ==
                             next.size * next.stride[which];
    }
    if (merges) next.size *= matmul->batch[--matmul->batch_rank].size;
    matmul->batch[matmul->batch_rank++] = next;
  }
  stack_rows(matmul);
  return true;
}

bool mci_describe_library_call(const mci_compiler *compiler, const mci_vertex *call,
                               const int64_t *output_strides, bool aligned, int64_t block_rows,
                               mci_task *task) {
  task->kind = call->kind == MCI_FFT ? MCI_FFT_TASK : MCI_MATMUL_TASK;
  return call->kind == MCI_FFT
             ? describe_fft(compiler, call->node, call->inputs, output_strides, aligned, block_rows,
                            &task->fft)
             : describe_matmul(call->node, call->inputs, output_strides, block_rows, &task->matmul);
}

/* Finds a vertex in memory that is there in any case: a tensor, or what a library reads or writes.
 */
static bool find_window(const mci_compiler *compiler, int id, int views_left, mci_window *window) {
  const mci_vertex *vertex = mci_vertex_at(compiler, id);
  const mci_node *node = vertex->node;
  if (vertex->kind == MCI_TENSOR || vertex->layout) {
    const int64_t *strides = vertex->kind == MCI_TENSOR ? node->parameters : vertex->layout;
    *window = (mci_window){.vertex = id};
    memcpy(window->strides, strides, (size_t)node->rank * sizeof *strides);
    return true;
  }
  mci_window base;
  if (!views_left || !mci_is_view(vertex->kind) ||
      !find_window(compiler, vertex->operands[0], views_left - 1, &base)) {
    return false;
  }
  const mci_node *source = node->operands[0];
  *window = (mci_window){.vertex = base.vertex, .offset = base.offset};
  if (vertex->kind == MCI_RESHAPE) {
    return mci_restride(source->rank, source->shape, base.strides, node->rank, node->shape,
                        window->strides);
  }
  for (int along = 0; along < source->rank; along++) {
    window->offset += node->parameters[along] * base.strides[along];
    for (int axis = 0; axis < node->rank; axis++) {
      window->strides[axis] +=
          mci_view_step(node->parameters, source->rank, axis)[along] * base.strides[along];
    }
  }
  return true;
}

static bool library_reads(const mci_compiler *compiler, const mci_vertex *call, int which,
                          const mci_window *window) {
  mci_task unused;
  if (call->kind == MCI_FFT)
    return describe_fft(compiler, call->node, window, call->layout, true, 0, &unused.fft);
  return describe_matrix(call->node->operands[which], window->strides, which, &unused.matmul);
}

void mci_prepare_library_call(mci_compiler *compiler, mci_vertex *call) {
  enum { VIEWS_TO_FOLLOW = 4 };
  mci_window *inputs = MCI_ALLOCATE(compiler->pool, mci_window, call->operand_count);
  call->stored = true;
  call->layout = natural_layout(compiler, call->node, call->node);
  call->inputs = inputs;
  for (int i = 0; i < call->operand_count; i++) {
    int id = call->operands[i];
    if (!find_window(compiler, id, VIEWS_TO_FOLLOW, &inputs[i]) ||
        !library_reads(compiler, call, i, &inputs[i])) {
      const mci_vertex *operand = mci_vertex_at(compiler, id);
      if (operand->layout || operand->kind == MCI_TENSOR) id = mci_add_copy(compiler, id);
      mci_vertex_at(compiler, id)->stored = true;
      mci_vertex_at(compiler, id)->layout =
          natural_layout(compiler, call->node, call->node->operands[i]);
      find_window(compiler, id, 0, &inputs[i]);
    }
    mci_vertex_at(compiler, inputs[i].vertex)->feeds_library = true;
  }
}

bool mci_input_follows_rows(const mci_compiler *compiler, const mci_vertex *call, int input) {
  const mci_node *node = call->node;
  if (call->kind == MCI_FFT) return node->parameters[0] != 0;
  if (node->rank == 2 && input == MCI_RIGHT) return false;
  return mci_vertex_at(compiler, call->operands[input])->node->shape[0] == node->shape[0];
}

void mci_fill_library_task(mci_compiler *compiler, const mci_stage *stage, mci_task *task) {
  const mci_vertex *call = mci_vertex_at(compiler, stage->root);
  mci_describe_library_call(compiler, call, call->layout,
                            mci_is_aligned_buffer(compiler, call->buffer), stage->block_rows, task);
  for (int i = 0; i <= call->operand_count; i++) {
    const bool output = i == call->operand_count;
    const mci_window *input = &call->inputs[i];
    const int buffer = output ? call->buffer : mci_window_buffer(compiler, input);
    const int bytes = mci_dtype_bytes(compiler->schedule->buffers.items[buffer].dtype);
    const int64_t row = output                                      ? call->layout[0]
                        : mci_input_follows_rows(compiler, call, i) ? input->strides[0]
                                                                    : 0;
    task->operands[i] =
        (mci_address){buffer, output ? 0 : input->offset * bytes, stage->block_rows * row * bytes};
    mci_note_buffer(compiler, task, buffer, output);
  }
}

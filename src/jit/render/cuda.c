/* What CUDA's loop shapes share: the kernel's frame, and the choice between them. */
#include "jit/render/cuda.h"

/* A few long rows would leave the card idle, unless their reductions are split. */
static bool keeps_rows(double rows, double length) {
  return length <= 65536 && (rows >= 128 || length <= 8192);
}

/* Even the shortest rows are read as rows, if that makes every load consecutive. */
static bool has_consecutive_terms(const mci_kernel *kernel) {
  bool jumps = false;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->kind != MCI_IR_LOAD || !(load->varies >> kernel->outer_count)) continue;
    const int64_t *stride = kernel->forms.items[load->form].stride;
    if (mci_abs(stride[kernel->loop_count - 1]) > 1) return false;
    jumps |= mci_abs(stride[kernel->outer_count - 1]) > 1;
  }
  return jumps;
}

static void adapt(mci_kernel *kernel) {
  if (kernel->sweeps == 0) {
    mci_put_band_in_place(kernel);
  } else if (has_consecutive_terms(kernel)) {
    kernel->along_inner = true;
  }
}

static const char *parameter(mci_renderer *renderer, const char *type, const char *name,
                             const mci_argument *argument, int number) {
  (void)number;
  bool only_read = argument->kind == MCI_ADDRESS_ARGUMENT &&
                   !renderer->schedule->buffers.items[argument->buffer].of_faults;
  for (int i = 0; i < renderer->kernel->stores.count; i++)
    only_read &= renderer->kernel->stores.items[i].buffer != argument->buffer;
  /* That lets the compiler move loads ahead of stores, and send them through the read-only cache.
   */
  return MCI_TEXT(renderer, only_read ? "const %s __restrict__ %s" : "%s const %s", type, name);
}

static const char *index_text(mci_renderer *renderer, const mci_instruction *index) {
  return MCI_TEXT(renderer, "(%s)(%s)", mci_type_name(index->dtype),
                  mci_form_value(renderer, index->form));
}

static void store_or_combine(mci_renderer *renderer, const mci_store *store) {
  if (!mci_combines(store->writing)) {
    mci_cuda_store(renderer, store);
    return;
  }
  mci_include(renderer, "kernels/cuda/atomics.h");
  for (int i = 0; i < 2 && store->values[i] != MCI_NOTHING; i++) {
    mci_line(
        renderer, "if (v%d) atomic_%s_%s(&%s, v%d);", store->guard,
        mci_ops[mci_combining_op(store->writing)].name,
        mci_type_name(renderer->kernel->instructions.items[store->values[i]].dtype),
        mci_element_text(renderer, store->buffer, store->form,
                         MCI_TEXT(renderer, " + v%d", store->extra), mci_stored_part(store, i)),
        store->values[i]);
  }
}

static const char *report_text(mci_renderer *renderer, const mci_instruction *report) {
  /* A team beyond the last result has reduced nothing, so its totals mean nothing. */
  const int code = report->operands[1];
  return MCI_TEXT(renderer, "(void)(v%d && %s(*(volatile i64 *)%s = (i64)v%d, true))", code,
                  report->sweep ? "busy && " : "",
                  mci_pointer(renderer, report->buffer, report->form), code);
}

static void begin(mci_renderer *renderer) {
  renderer->index_type = "index";
  mci_line(renderer, "#define index %s", mci_choose_index_type(renderer->kernel));
  mci_include(renderer, "kernels/cuda/packets.h");
}

static const char *write_kernel(mci_renderer *renderer) {
  (renderer->kernel->sweeps ? mci_write_cuda_reduction : mci_write_cuda_map)(renderer);
  /* Unless it is told that one block at a time is enough, the assembler spills to fit in more. */
  const unsigned *block = renderer->source.launch.block;
  return MCI_TEXT(renderer,
                  "extern \"C\" __global__ void __launch_bounds__(%u, 1) " MCI_KERNEL_NAME
                  "(\n    %s) {",
                  block[0] * block[1], mci_join(renderer, &renderer->parameters, ",\n    "));
}

const mci_loop_shapes mci_cuda_shapes = {.keeps_rows = keeps_rows,
                                         .chunks = mci_cuda_chunks,
                                         .packs_from = 1 << 22, /* A launch costs about as much. */
                                         .scatters_atomically = true,
                                         .adapt = adapt,
                                         .parameter = parameter,
                                         .load = mci_cuda_load,
                                         .index = index_text,
                                         .store = store_or_combine,
                                         .report = report_text,
                                         .begin = begin,
                                         .kernel = write_kernel};

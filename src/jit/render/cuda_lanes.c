/* How wide a thread's packets are, and how they are aligned. */
#include "jit/render/cuda.h"

enum {
  RAGGED_EXTENT = 128, /* A shorter row must be whole packets, or its end would be much of it. */
  HEAVY_COST = 512     /* A body this costly is written only once, to compile faster. */
};

/* Of the address of a packet, if the form's first element is aligned. */
static int stride_alignment(const mci_kernel *kernel, const mci_form *form, int loop,
                            int element_bytes, int bytes) {
  int64_t bits = bytes | form->block_step * element_bytes;
  for (int other = 0; other < kernel->loop_count; other++) {
    if (other != loop && kernel->extent[other] > 1) bits |= form->stride[other] * element_bytes;
  }
  return (int)(bits & -bits);
}

int mci_packet_alignment(const mci_renderer *renderer, int buffer, int form, int loop, int bytes) {
  const mci_buffer *memory = &renderer->schedule->buffers.items[buffer];
  const mci_form *linear = &renderer->kernel->forms.items[form];
  const int element_bytes = mci_dtype_bytes(memory->dtype);
  const int64_t bits = memory->alignment | linear->offset * element_bytes |
                       stride_alignment(renderer->kernel, linear, loop, element_bytes, bytes);
  return (int)(bits & -bits);
}

typedef struct {
  const mci_form *form;
  int bytes;
  bool irregular, stores;
} access;

/* Numbers the loads by their instructions, and the stores after them. The form is NULL for none. */
static access access_at(const mci_kernel *kernel, int number, uint64_t among, const bool *ignored) {
  const mci_instruction *instructions = kernel->instructions.items;
  if (number < kernel->instructions.count) {
    const mci_instruction *load = &instructions[number];
    if (load->kind != MCI_IR_LOAD || !(load->varies & among) || (ignored && ignored[number]))
      return (access){0};
    return (access){&kernel->forms.items[load->form], mci_loaded_element_bytes(load),
                    load->operands[0] != MCI_NOTHING, false};
  }
  const mci_store *store = &kernel->stores.items[number - kernel->instructions.count];
  if (!(mci_store_loops(kernel, store) & among)) return (access){0};
  const int bytes = mci_dtype_bytes(instructions[store->values[0]].dtype);
  return (access){&kernel->forms.items[store->form],
                  store->values[1] == MCI_NOTHING ? bytes : 2 * bytes,
                  store->extra != MCI_NOTHING || store->guard != MCI_NOTHING, true};
}

int mci_choose_lanes(const mci_kernel *kernel, int loop, uint64_t among, const bool *ignored) {
  const int count = kernel->instructions.count + kernel->stores.count;
  int lanes = mci_kernel_cost(kernel) < HEAVY_COST ? MCI_PACKET_BYTES : 1;
  for (int i = 0; i < count; i++) {
    const access next = access_at(kernel, i, among, ignored);
    if (!next.form) continue;
    const int64_t stride = next.form->stride[loop];
    /* Neighbouring threads then take neighbouring elements, which coalesces best. */
    if (next.irregular || (stride != 0 && stride != 1)) return 1;
    if (stride) lanes = (int)mci_min(lanes, MCI_PACKET_BYTES / next.bytes);
  }
  const int64_t extent = kernel->extent[loop];
  const bool alone =
      mci_iterations(kernel, 0, loop) * mci_iterations(kernel, loop + 1, kernel->loop_count) == 1;
  while (!alone && extent < RAGGED_EXTENT && extent % lanes) lanes /= 2;

  bool gains = false;
  for (int i = 0; i < count; i++) {
    const access next = access_at(kernel, i, among, ignored);
    if (!next.form || next.form->stride[loop] == 0) continue;
    const int bytes = lanes * next.bytes,
              alignment = stride_alignment(kernel, next.form, loop, next.bytes, bytes);
    if (next.stores && 2 * alignment < bytes) return 1;
    gains |= alignment == bytes;
  }
  return gains ? lanes : 1;
}

bool mci_may_be_ragged(const mci_kernel *kernel, int loop, int lanes) {
  return lanes > 1 && (!mci_is_long_run(kernel) || kernel->extent[loop] % lanes ||
                       (loop == kernel->outer_count && kernel->chunked_extent % lanes));
}

int mci_loaded_bytes(const mci_kernel *kernel, uint64_t among) {
  int bytes = 0;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->kind == MCI_IR_LOAD && load->varies & among) bytes += mci_dtype_bytes(load->dtype);
  }
  return bytes;
}

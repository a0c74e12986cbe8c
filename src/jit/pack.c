/* Packing. A reduction of few terms wastes its time combining lanes, unless the lanes run along its
 * results. That needs each operand to be contiguous that way. One that is not, but is small and
 * read many times over, is first copied so that it is. */
#include "jit/compiler.h"

enum { MAX_TERMS = 128, LEAST_RESULTS = 16, LEAST_REUSE = 8, MAX_BYTES = 1 << 20 };

static bool jumps(const mci_kernel *kernel, const mci_instruction *load) {
  return load->kind == MCI_IR_LOAD && load->varies >> kernel->outer_count &&
         (load->operands[0] != MCI_NOTHING ||
          mci_abs(kernel->forms.items[load->form].stride[kernel->outer_count - 1]) > 1);
}

/* Dense over the loops that the load varies with, and with the last outer one fastest. */
static mci_form packed_form(const mci_kernel *kernel, const mci_instruction *load, int64_t *count) {
  const int lanes = kernel->outer_count - 1;
  mci_form form = {0};
  form.stride[lanes] = 1;
  *count = kernel->extent[lanes];
  for (int loop = kernel->loop_count - 1; loop >= 0; loop--) {
    if (loop == lanes || !(load->varies >> loop & 1)) continue;
    form.stride[loop] = *count;
    *count *= kernel->extent[loop];
  }
  return form;
}

static bool is_worth_packing(const mci_kernel *kernel, const mci_instruction *load) {
  int64_t count;
  packed_form(kernel, load, &count);
  return load->operands[0] == MCI_NOTHING && load->part == MCI_WHOLE &&
         kernel->forms.items[load->form].block_step == 0 &&
         count * mci_dtype_bytes(load->dtype) <= MAX_BYTES &&
         mci_uses_of_element(kernel, load) >= LEAST_REUSE;
}

static mci_kernel pack(mci_compiler *compiler, mci_kernel *kernel, mci_instruction *load) {
  int64_t count;
  const mci_form form = packed_form(kernel, load, &count);
  mci_emitter copy = {
      .pool = compiler->pool,
      .kernel = {.loop_count = kernel->loop_count, .outer_count = kernel->loop_count}};
  for (int loop = 0; loop < kernel->loop_count; loop++)
    copy.kernel.extent[loop] = load->varies >> loop & 1 ? kernel->extent[loop] : 1;
  mci_instruction source = *load;
  source.form = mci_emit_form(&copy, &kernel->forms.items[load->form]);
  load->buffer = mci_add_temporary(compiler, load->dtype, count);
  load->form = MCI_PUSH(compiler->pool, kernel->forms, form);
  const mci_store store = {load->buffer,
                           mci_emit_form(&copy, &form),
                           MCI_NOTHING,
                           {mci_emit(&copy, source), MCI_NOTHING},
                           .guard = MCI_NOTHING};
  (void)MCI_PUSH(compiler->pool, copy.kernel.stores, store);
  return mci_arrange_loops(compiler->pool, copy.kernel, 0);
}

int mci_pack_operands(mci_compiler *compiler, mci_kernel *kernel,
                      mci_kernel copies[MCI_MAX_PACKED]) {
  if (kernel->sweeps == 0 || mci_stores_in_sweep(kernel) ||
      kernel->extent[kernel->outer_count - 1] < LEAST_RESULTS ||
      mci_iterations(kernel, kernel->outer_count, kernel->loop_count) > MAX_TERMS) {
    return 0;
  }
  int loads[MCI_MAX_PACKED], count = 0;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (!jumps(kernel, load)) continue;
    if (count == MCI_MAX_PACKED || !is_worth_packing(kernel, load)) return 0;
    loads[count++] = id;
  }
  for (int i = 0; i < count; i++)
    copies[i] = pack(compiler, kernel, &kernel->instructions.items[loads[i]]);
  *kernel = mci_tidy_kernel(compiler->pool, compiler->pool, kernel);
  kernel->along_inner = false;
  return count;
}

/* Maps whose operands lie across their rows. Both targets work on tiles of the last loop and the
 * band, which is the loop that such an operand is consecutive along. */
#include "jit/render/render.h"

bool mci_reads_across(const mci_kernel *kernel, const mci_instruction *load, int band) {
  if (load->kind != MCI_IR_LOAD || load->operands[0] != MCI_NOTHING) return false;
  if (mci_scatters(kernel)) return false; /* Tiles would change the order of its writes. */
  const int last = kernel->loop_count - 1;
  const int64_t *stride = kernel->forms.items[load->form].stride;
  return stride[band] == 1 && mci_abs(stride[last]) > 1 && kernel->extent[band] >= MCI_LEAST_TILE &&
         kernel->extent[last] >= MCI_LEAST_TILE;
}

static bool is_band(const mci_kernel *kernel, int loop) {
  for (int id = 0; id < kernel->instructions.count; id++) {
    if (mci_reads_across(kernel, &kernel->instructions.items[id], loop)) return true;
  }
  return false;
}

void mci_put_band_in_place(mci_kernel *kernel) {
  const int last = kernel->loop_count - 1;
  int band = last - 1, source[MCI_MAX_LOOPS];
  while (band >= 0 && !is_band(kernel, band)) band--;
  if (band < 0) return;
  for (int loop = 0; loop <= last; loop++)
    source[loop] = loop == last - 1 ? band : loop + (loop >= band && loop < last);
  mci_reorder_loops(kernel, kernel->loop_count, source);
}

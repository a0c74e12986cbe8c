/* Loads and stores of vectors on the host. How an address moves from lane to lane decides between
 * one value for all lanes, one access for all, and an access for each. */
#include <string.h>

#include "jit/render/host.h"

static int64_t lane_stride(const mci_renderer *renderer, int form) {
  return renderer->lane_loop == MCI_NOTHING
             ? 0
             : renderer->kernel->forms.items[form].stride[renderer->lane_loop];
}

/* What a lane adds to the first lane's position. */
static const char *lane_offset(mci_renderer *renderer, int form, int extra) {
  const char *linear =
      lane_stride(renderer, form) == 0
          ? ""
          : MCI_TEXT(renderer, " + lane * %s", mci_stride(renderer, form, renderer->lane_loop));
  return extra == MCI_NOTHING ? linear : MCI_TEXT(renderer, "%s + v%d[lane]", linear, extra);
}

static const char *lanes_in_use(const mci_renderer *renderer) {
  return renderer->lane_loop == MCI_NOTHING ? "LANES" : renderer->lane_count;
}

const char *mci_load_run(mci_renderer *renderer, const mci_instruction *load, const char *first) {
  const char *type = mci_type_name(load->dtype), *count = renderer->lane_count;
  if (load->part == MCI_WHOLE) return MCI_TEXT(renderer, "LOAD(v%s, &%s, %s)", type, first, count);
  return MCI_TEXT(renderer, "LOAD_PART(v%s, &%s, %d, %s)", type, first, load->part == MCI_IMAG_PART,
                  count);
}

const char *mci_host_load(mci_renderer *renderer, const mci_instruction *load) {
  const char *type = mci_type_name(load->dtype), *count = lanes_in_use(renderer);
  const int64_t stride = lane_stride(renderer, load->form);
  const mci_part part = (mci_part)load->part;
  if (load->operands[0] == MCI_NOTHING && stride == 0) {
    return MCI_TEXT(renderer, "SPLAT(v%s, %s)", type,
                    mci_element_text(renderer, load->buffer, load->form, "", part));
  }
  if (load->operands[0] == MCI_NOTHING && stride == 2 && part == MCI_WHOLE &&
      mci_is_written_in(renderer, stride) && strcmp(count, "LANES") == 0) {
    return MCI_TEXT(renderer, "LOAD_EVERY_OTHER(v%s, &%s)", type,
                    mci_element_text(renderer, load->buffer, load->form, "", part));
  }
  if (load->operands[0] != MCI_NOTHING || stride != 1) {
    const char *more = lane_offset(renderer, load->form, load->operands[0]);
    return MCI_TEXT(renderer, "GATHER(v%s, %s, %s)", type,
                    mci_element_text(renderer, load->buffer, load->form, more, part), count);
  }
  return mci_load_run(renderer, load,
                      mci_element_text(renderer, load->buffer, load->form, "",
                                       part == MCI_WHOLE ? part : MCI_REAL_PART));
}

void mci_write_prefetches(mci_renderer *renderer, int loop, int steps, const char *more) {
  const mci_kernel *kernel = renderer->kernel;
  for (int id = 0; id < kernel->instructions.count; id++) {
    const mci_instruction *load = &kernel->instructions.items[id];
    if (load->kind != MCI_IR_LOAD || load->operands[0] != MCI_NOTHING ||
        load->part == MCI_IMAG_PART || lane_stride(renderer, load->form) != 1 ||
        !(load->varies >> loop & 1)) {
      continue;
    }
    const char *ahead =
        MCI_TEXT(renderer, " + %d * %s%s", steps, mci_stride(renderer, load->form, loop), more);
    mci_line(renderer, "PREFETCH(&%s);",
             mci_element_text(renderer, load->buffer, load->form, ahead, (mci_part)load->part));
  }
}

const char *mci_host_index(mci_renderer *renderer, const mci_instruction *index) {
  const char *type = mci_type_name(index->dtype);
  const char *first =
      MCI_TEXT(renderer, "SPLAT(v%s, %s)", type, mci_form_value(renderer, index->form));
  if (lane_stride(renderer, index->form) == 0) return first;
  return MCI_TEXT(renderer, "%s + LANE_NUMBERS(v%s) * (%s)%s", first, type, type,
                  mci_stride(renderer, index->form, renderer->lane_loop));
}

void mci_host_store(mci_renderer *renderer, const mci_store *store) {
  const int real = store->values[0], imag = store->values[1];
  const mci_part part = imag == MCI_NOTHING ? MCI_WHOLE : MCI_REAL_PART;
  const char *count = renderer->lane_loop == MCI_NOTHING ? "1" : renderer->lane_count;
  if (store->extra == MCI_NOTHING && lane_stride(renderer, store->form) == 1 &&
      (store->guard == MCI_NOTHING || part == MCI_WHOLE)) {
    const char *first = mci_element_text(renderer, store->buffer, store->form, "", part);
    const char *type = mci_type_name(renderer->kernel->instructions.items[real].dtype);
    const char *how = renderer->streaming ? "STREAM" : "STORE";
    if (part != MCI_WHOLE) {
      mci_line(renderer, "STORE_PARTS(%s, &%s, v%d, v%d, %s);", how, first, real, imag, count);
    } else if (store->guard == MCI_NOTHING) {
      mci_line(renderer, "%s(&%s, v%d, %s);", how, first, real, count);
    } else {
      mci_line(renderer, "STORE(&%s, PICK(TEST(v%s, v%d), v%d, LOAD(v%s, &%s, %s)), %s);", first,
               type, store->guard, real, type, first, count, count);
    }
    return;
  }
  const char *more = lane_offset(renderer, store->form, store->extra);
  const char *guard =
      store->guard == MCI_NOTHING ? "" : MCI_TEXT(renderer, "if (v%d[lane]) ", store->guard);
  for (int i = 0; i < 2 && store->values[i] != MCI_NOTHING; i++) {
    mci_line(renderer, "SCATTER(%s%s = v%d[lane], %s);", guard,
             mci_element_text(renderer, store->buffer, store->form, more, i ? MCI_IMAG_PART : part),
             store->values[i], count);
  }
}

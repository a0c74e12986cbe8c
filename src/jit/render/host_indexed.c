/* Scatters and reports of faults on the host. If all lanes share an index, as they do along a row
 * that is scattered whole, the access is one vector. */
#include "jit/render/host.h"

static bool is_same_in_all_lanes(const mci_renderer *renderer, int value) {
  return value == MCI_NOTHING || renderer->lane_loop == MCI_NOTHING ||
         !(renderer->kernel->instructions.items[value].varies >> renderer->lane_loop & 1);
}

static int64_t lane_stride(const mci_renderer *renderer, int form) {
  return renderer->lane_loop == MCI_NOTHING
             ? 0
             : renderer->kernel->forms.items[form].stride[renderer->lane_loop];
}

static const char *first_element(mci_renderer *renderer, int buffer, int form, int extra,
                                 mci_part part) {
  return mci_element_text(renderer, buffer, form, MCI_TEXT(renderer, " + v%d[0]", extra), part);
}

static mc_dtype dtype_of(const mci_renderer *renderer, const mci_store *store) {
  return renderer->kernel->instructions.items[store->values[0]].dtype;
}

static const char *combined(mci_renderer *renderer, const mci_store *store, const char *before,
                            const char *value) {
  return MCI_TEXT(
      renderer, "%s(%s, %s)",
      mci_op_function(renderer, mci_combining_op(store->writing), dtype_of(renderer, store)),
      before, value);
}

static void store_row(mci_renderer *renderer, const mci_store *store) {
  const char *first = first_element(renderer, store->buffer, store->form, store->extra, MCI_WHOLE),
             *value = MCI_TEXT(renderer, "v%d", store->values[0]), *count = renderer->lane_count;
  if (mci_combines(store->writing)) {
    const char *type = mci_type_name(dtype_of(renderer, store));
    value = combined(renderer, store, MCI_TEXT(renderer, "LOAD(v%s, &%s, %s)", type, first, count),
                     value);
  }
  mci_line(renderer, "if (v%d[0]) STORE(&%s, %s, %s);", store->guard, first, value, count);
}

/* Lanes may share an element, so they go one by one, in order. */
static void combine_each_lane(mci_renderer *renderer, const mci_store *store) {
  const char *type = mci_type_name(dtype_of(renderer, store));
  const char *more = MCI_TEXT(renderer, " + lane * %s + v%d[lane]",
                              mci_stride(renderer, store->form, renderer->lane_loop), store->extra);
  for (int i = 0; i < 2 && store->values[i] != MCI_NOTHING; i++) {
    const char *element =
        mci_element_text(renderer, store->buffer, store->form, more, mci_stored_part(store, i));
    mci_line(renderer, "SCATTER(if (v%d[lane]) %s = %s[0], %s);", store->guard, element,
             combined(renderer, store, MCI_TEXT(renderer, "SPLAT(v%s, %s)", type, element),
                      MCI_TEXT(renderer, "SPLAT(v%s, v%d[lane])", type, store->values[i])),
             renderer->lane_count);
  }
}

void mci_host_indexed_store(mci_renderer *renderer, const mci_store *store) {
  if (mci_scatters(renderer->kernel) && store->values[1] == MCI_NOTHING &&
      lane_stride(renderer, store->form) == 1 && is_same_in_all_lanes(renderer, store->extra) &&
      is_same_in_all_lanes(renderer, store->guard)) {
    store_row(renderer, store);
  } else if (mci_combines(store->writing)) {
    combine_each_lane(renderer, store);
  } else {
    mci_host_store(renderer, store);
  }
}

const char *mci_host_fault_report(mci_renderer *renderer, const mci_instruction *report) {
  mci_include(renderer, "kernels/host/faults.h");
  return MCI_TEXT(renderer, "report(%s, v%d, %s)",
                  mci_pointer(renderer, report->buffer, report->form), report->operands[1],
                  is_same_in_all_lanes(renderer, report->operands[1]) ? "1" : renderer->lane_count);
}

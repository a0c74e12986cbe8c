/* Placeholders and parameters: what a statement names where its data comes later. */
#include <inttypes.h>
#include <stdlib.h>

#include "expr/elementwise.h"
#include "expr/handle.h"
#include "plans/plan.h"

static mc_status describe(mc_dtype dtype, const mc_shape *shape, const mci_options *options,
                          mci_placeholder *layout, size_t *bytes) {
  *layout = (mci_placeholder){dtype, .shape = *shape};
  int64_t low, high;
  const mc_opt *strides = mci_option_given(options, MC_OPT_STRIDES);
  MCI_TRY(mci_check_layout(shape, strides ? &strides->list : NULL, &layout->strides, &low, &high));
  layout->offset = -low * mci_dtype_bytes(dtype);
  *bytes = (size_t)((high + 1 - low) * mci_dtype_bytes(dtype));
  const mc_opt *align = mci_option_given(options, MC_OPT_ALIGN);
  if (!align) return MC_OK;
  if (align->integer <= 0 || align->integer & (align->integer - 1)) {
    return mci_fail(MC_ERROR_VALUE, "MC_ALIGN needs a power of two, not %" PRId64, align->integer);
  }
  layout->alignment = mci_max(align->integer, mci_dtype_bytes(mci_real_dtype(dtype)));
  return MC_OK;
}

static mci_node *new_placeholder(mc_dtype dtype, const mc_shape *shape, const mc_opt *options,
                                 size_t option_count) {
  static const mci_signature signature = {.options = MCI_TAKES(STRIDES) | MCI_TAKES(ALIGN) |
                                                     MCI_TAKES(FIXED_SHAPE)};
  mci_options parsed;
  mci_placeholder layout;
  size_t bytes;
  if (mci_check_dtype(dtype) != MC_OK ||
      mci_parse_options(&signature, options, option_count, &parsed) != MC_OK ||
      describe(dtype, shape, &parsed, &layout, &bytes) != MC_OK) {
    return NULL;
  }
  mci_storage *storage = mci_new_storage(bytes);
  if (!storage) return NULL;
  storage->placeholder = malloc(sizeof layout);
  if (storage->placeholder) *storage->placeholder = layout;
  mci_node *tensor = storage->placeholder ? mci_tensor(storage, layout.offset, dtype, shape->rank,
                                                       shape->dim, layout.strides.dim)
                                          : mci_fail_null(MC_ERROR_MEMORY, "out of memory");
  mci_release_storage(storage);
  if (tensor && mci_option_given(&parsed, MC_OPT_FIXED_SHAPE)) tensor->flags |= MCI_FIXED;
  return tensor;
}

mc_tensor(mc_placeholder)(mc_dtype dtype, mc_shape shape, const mc_opt *options,
                          size_t option_count) {
  const mci_consumer call = mci_begin("mc_placeholder");
  return mci_end_owned(call, new_placeholder(dtype, &shape, options, option_count), false);
}

mc_expr(mc_parameter)(mc_dtype dtype) {
  const mci_consumer call = mci_begin("mc_parameter");
  mci_node *scalar = mci_check_dtype(dtype) == MC_OK ? mci_scalar_node(dtype, MCI_UNSET) : NULL;
  return mci_end_owned(call, scalar ? mci_map(MCI_OP_CAST, dtype, &scalar) : NULL, false);
}

#include "numerics/filters/operands.h"

#include "expr/elementwise.h"
#include "expr/views.h"

mc_dtype mci_filtering_dtype(mci_node *const *operands, size_t count) {
  const mc_dtype dtype = mci_common_dtype(operands, (int)count);
  return mci_is_inexact(dtype) ? dtype : MC_F64;
}

mci_node *mci_in_precision_of(mci_node *source, mc_dtype dtype) {
  if (!source) return NULL;
  dtype = mci_working_dtype(mci_real_dtype(dtype));
  return mci_cast(source, mci_is_complex(source->dtype) ? mci_promote(dtype, MC_C64) : dtype);
}

mci_node *mci_vector_operand(mci_node *source, const char *name) {
  if (!source) return NULL;
  if (source->rank > 1 || source->count == 0) {
    return mci_fail_null(MC_ERROR_SHAPE, "%s must be a vector that is not empty, and has shape %s",
                         name, MCI_SHOW(source));
  }
  return source->rank ? source : mci_insert_axis(source, 0);
}

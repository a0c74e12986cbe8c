#include "expr/faults.h"

#include <math.h>

#include "expr/elementwise.h"
#include "expr/views.h"

mci_node *mci_flag_fault(mci_node *value, mci_node *condition, mci_node *detail,
                         const mci_fault_kind *kind, int64_t number) {
  mci_node *code = mci_where(condition, mci_cast(detail, MC_U64), mci_filled(MC_U64, 0, NULL, 0));
  if (!value || !code) return NULL;
  mc_shape shape = mci_shape_of(value);
  if (mci_broadcast(&shape, code->rank, code->shape) != MC_OK) return NULL;
  value = mci_broadcast_to(value, shape.rank, shape.dim);
  mci_node *node =
      value ? mci_broadcast_node(MCI_FAULT, value->dtype, (mci_node *[]){value, code}, 2, 2) : NULL;
  if (!node) return NULL;
  node->parameters[0] = (intptr_t)kind;
  node->parameters[1] = number;
  return node;
}

mci_scalar mci_faulty_value(mc_dtype dtype) {
  if (mci_is_complex(dtype)) return (mci_scalar){.dtype = dtype, .real = NAN, .imag = NAN};
  return mci_convert(mci_real_scalar(mci_is_float(dtype) ? NAN : 0), dtype);
}

mci_node *mci_poison(mci_node *value, mci_node *condition, mci_node *detail,
                     const mci_fault_kind *kind, int64_t number) {
  if (!value) return NULL;
  return mci_flag_fault(mci_where(condition, mci_constant(mci_faulty_value(value->dtype)), value),
                        condition, detail, kind, number);
}

/* Complex numbers as pairs of reals, and back. */
#include "expr/elementwise.h"
#include "numerics/arrangements/arrangements.h"

/* The same memory, with the same cache hint. */
static mci_node *retyped(const mci_node *tensor, mc_dtype dtype, const mc_shape *shape,
                         const int64_t *strides) {
  mci_node *node = mci_tensor(tensor->tensor.storage, tensor->tensor.byte_offset, dtype,
                              shape->rank, shape->dim, strides);
  if (node) node->op = tensor->op;
  return node;
}

static mci_node *build_as_real(const mci_arguments *call) {
  mci_node *source = call->operands[0];
  if (!mci_is_complex(source->dtype))
    return mci_fail_null(MC_ERROR_DTYPE, "it takes complex numbers, not %s",
                         mc_dtype_name(source->dtype));
  if (mci_check_rank(source->rank + 1) != MC_OK) return NULL;
  if (source->kind != MCI_TENSOR)
    return MCI_STACK(source->rank, mci_unary(MCI_OP_REAL, source), mci_unary(MCI_OP_IMAG, source));
  mc_shape shape = mci_shape_of(source);
  int64_t strides[MC_MAX_RANK];
  for (int axis = 0; axis < source->rank; axis++) strides[axis] = 2 * source->parameters[axis];
  strides[shape.rank] = 1;
  shape.dim[shape.rank++] = 2;
  return retyped(source, mci_real_dtype(source->dtype), &shape, strides);
}

/* False if the pairs do not lie in memory as complex numbers do. */
static bool find_strides(const mci_node *source, int64_t *strides) {
  const int last = source->rank - 1;
  if (source->kind != MCI_TENSOR || mci_is_half(source->dtype) || source->parameters[last] != 1)
    return false;
  for (int axis = 0; axis < last; axis++) {
    if (source->shape[axis] > 1 && source->parameters[axis] % 2) return false;
    strides[axis] = source->parameters[axis] / 2;
  }
  return true;
}

static mci_node *build_as_complex(const mci_arguments *call) {
  mci_node *source = call->operands[0];
  if (!mci_is_float(source->dtype))
    return mci_fail_null(MC_ERROR_DTYPE, "it takes real floats, not %s",
                         mc_dtype_name(source->dtype));
  const int last = source->rank - 1;
  if (last < 0 || source->shape[last] != 2)
    return mci_fail_null(MC_ERROR_SHAPE, "the last axis must have size 2, and the shape is %s",
                         MCI_SHOW(source));
  int64_t strides[MC_MAX_RANK];
  if (!find_strides(source, strides))
    return mci_complex(mci_index_axis(source, last, 0), mci_index_axis(source, last, 1));
  mc_shape shape = mci_shape_of(source);
  shape.rank--;
  return retyped(source, mci_promote(source->dtype, MC_C64), &shape, strides);
}

const mci_builder mci_pair_builders[] = {
    {"mc_view_as_real", build_as_real, .operand_count = 1},
    {"mc_view_as_complex", build_as_complex, .operand_count = 1},
    {0}};

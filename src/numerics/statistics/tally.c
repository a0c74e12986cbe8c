#include "numerics/statistics/tally.h"

#include "expr/procedures.h"
#include "expr/views.h"
#include "formula/compose.h"

mci_node *mci_tally(mci_node *bins, mci_node *weights, int64_t count) {
  if (!bins) return NULL;
  if (count > INT32_MAX)
    return mci_fail_null(MC_ERROR_LIMIT, "there may be at most %d bins", INT32_MAX);
  if (weights && mci_is_complex(weights->dtype)) {
    mci_node *parts[] = {mci_unary(MCI_OP_REAL, weights), mci_unary(MCI_OP_IMAG, weights)};
    if (!parts[0] || !parts[1]) return NULL;
    mci_node *re = mci_tally(bins, parts[0], count), *im = mci_tally(bins, parts[1], count);
    return MCI_FORMULA(complex(re, im), re, im);
  }
  mci_array_type totals = {weights && mci_is_inexact(weights->dtype) ? MC_F64 : MC_I64,
                           mci_shape_of(bins)};
  totals.shape.dim[bins->rank - 1] = count;
  if (bins->count == 0 || count == 0)
    return mci_filled(totals.dtype, totals.shape.rank, totals.shape.dim, 0);
  const int inputs = weights ? 2 : 1;
  return mci_call_procedure(MCI_PROCEDURE_TALLY,
                            &(mci_procedure_request){.name = "tally",
                                                     .input_count = inputs,
                                                     .operand_count = inputs,
                                                     .operands = {mci_cast(bins, MC_I32),
                                                                  mci_cast(weights, totals.dtype)},
                                                     .output_count = 1,
                                                     .outputs = {totals}});
}

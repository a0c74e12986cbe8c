/* The functions that give what the procedure `decomposition` does. */
#include "core/array.h"
#include "core/dtype.h"
#include "expr/results.h"
#include "formula/compose.h"
#include "generators/ranges.h"
#include "numerics/linalg/stacks.h"

/* Halves are worked on as f32, and come back as they were. */
static mc_dtype dtype_for(const mci_node *output, const mci_node *stack) {
  return mci_is_half(stack->dtype) ? stack->dtype : output->dtype;
}

static mci_node *build_decomposition(const mci_arguments *call) {
  mci_node *stack = call->operands[0];
  const mci_options *options = &call->options;
  const mci_matrix_routine routine = (mci_matrix_routine)call->builder->variant;
  mci_factorization found = {
      routine, .upper = mci_option_given(options, MC_OPT_UPPER),
      .full = mci_option_given(options, MC_OPT_COMPLETE) ||
              mci_integer_option(options, MC_OPT_FULL_MATRICES, routine == MCI_SVD)};
  if (mci_factorize(&found, stack, NULL) != MC_OK) return NULL;

  mci_node *results[MCI_LENGTH(found.outputs)] = {0};
  size_t count = 0;
  if (routine == MCI_LU) { /* P comes first. */
    mci_node *lower = found.outputs[0], *upper = found.outputs[1], *place = found.outputs[2];
    mci_node *chosen = mci_binary(MCI_OP_EQ, place, mci_iota(mci_rows_of(stack), 0));
    found.outputs[0] = mci_cast(chosen, mci_real_dtype(lower->dtype));
    found.outputs[1] = lower;
    found.outputs[2] = upper;
    if (!found.outputs[0]) return NULL;
  }
  /* A determinant is never a fault: it is 0 for a singular matrix, and passes a NaN on. */
  if (routine == MCI_DET || routine == MCI_SLOGDET) found.verdicts = NULL;
  for (; count < MCI_LENGTH(results) && found.outputs[count]; count++) {
    mci_node *output = found.outputs[count];
    results[count] = mci_checked_result(&found, output, output->rank - (stack->rank - 2),
                                        dtype_for(output, stack));
  }
  return count == 1 ? results[0] : mci_several(results, count);
}

#define ROUTINE(routine, takes) \
  build_decomposition, routine, 1, { .options = (takes) }

const mci_builder mci_decomposition_builders[] = {
    {.name = "mc_inv", ROUTINE(MCI_INV, 0)},
    {.name = "mc_det", ROUTINE(MCI_DET, 0)},
    {.name = "mc_slogdet", ROUTINE(MCI_SLOGDET, 0)},
    {.name = "mc_lu", ROUTINE(MCI_LU, 0)},
    {.name = "mc_cholesky", ROUTINE(MCI_CHOLESKY, MCI_TAKES(UPPER))},
    {.name = "mc_qr", ROUTINE(MCI_QR, MCI_TAKES(COMPLETE))},
    {.name = "mc_svd", ROUTINE(MCI_SVD, MCI_TAKES(FULL_MATRICES))},
    {.name = "mc_svdvals", ROUTINE(MCI_SVDVALS, 0)},
    {.name = "mc_eigh", ROUTINE(MCI_EIGH, MCI_TAKES(UPPER))},
    {.name = "mc_eigvalsh", ROUTINE(MCI_EIGVALSH, MCI_TAKES(UPPER))},
    {0}};

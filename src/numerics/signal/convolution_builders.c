/* mc_convolve, mc_correlate and mc_convolve2d: their options say which part to compute. */
#include "expr/call.h"
#include "expr/elementwise.h"
#include "numerics/signal/axes.h"
#include "numerics/signal/convolution.h"

enum { CONVOLVE, CORRELATE, CONVOLVE_2D };

static mc_status read_axes(const mci_arguments *call, int rank, uint32_t *axes) {
  const mci_options *options = &call->options;
  const bool listed = options->given & MCI_TAKES(LIST);
  const int count = listed ? options->axes.rank : call->builder->variant == CONVOLVE_2D ? 2 : 1;
  if (count == 0) return mci_fail(MC_ERROR_AXIS, "it needs at least one axis");
  for (int i = 0, axis; i < count; i++)
    MCI_TRY(mci_resolve_new_axis(listed ? options->axes.dim[i] : i - count, rank, axes, &axis));
  for (int i = 0; i < 2; i++) {
    const mci_node *operand = call->operands[i];
    if (operand->rank > 0 && operand->rank < count) {
      return mci_fail(MC_ERROR_SHAPE, "the shape %s has too few axes to convolve over %d",
                      MCI_SHOW(operand), count);
    }
  }
  return MC_OK;
}

static mc_status choose_part(const mci_node *a, const mci_node *b, mc_choice mode,
                             mci_convolution_part *part) {
  bool longer = false, shorter = false;
  for (int axis = 0; axis < a->rank; axis++) {
    const int64_t n = a->shape[axis], m = b->shape[axis];
    if (!(part->axes >> axis & 1)) continue;
    if (n == 0 || m == 0) {
      return mci_fail(MC_ERROR_SHAPE, "the shape %s is empty along axis %d",
                      MCI_SHOW(n == 0 ? a : b), axis);
    }
    longer |= n > m;
    shorter |= n < m;
    part->first[axis] = mode == MC_CHOICE_FULL   ? 0
                        : mode == MC_CHOICE_SAME ? (m - 1) / 2
                                                 : mci_min(n, m) - 1;
    part->count[axis] = mode == MC_CHOICE_SAME ? n : n + m - 1 - 2 * part->first[axis];
  }
  if (mode != MC_CHOICE_VALID || !longer || !shorter) return MC_OK;
  return mci_fail(MC_ERROR_SHAPE, "MC_VALID needs one of %s and %s to fit within the other",
                  MCI_SHOW(a), MCI_SHOW(b));
}

/* Gives `a` as much of a boundary as the part reads, and moves the part to match. */
static mci_node *with_boundary(mci_node *a, const mci_node *b, const mci_options *options,
                               mci_convolution_part *part) {
  for (int axis = 0; a && axis < a->rank; axis++) {
    if (!(part->axes >> axis & 1)) continue;
    const int64_t before = b->shape[axis] - 1 - part->first[axis];
    a = mci_pad_by_option(a, axis, before, part->first[axis] + part->count[axis] - a->shape[axis],
                          options);
    part->first[axis] += before;
  }
  return a;
}

static mci_node *reversed_conjugate(mci_node *b, uint32_t axes) {
  if (mci_is_complex(b->dtype)) b = mci_unary(MCI_OP_CONJ, b);
  for (; axes; axes &= axes - 1) b = mci_flip(b, __builtin_ctz(axes));
  return b;
}

static mci_node *build_convolution(const mci_arguments *call) {
  const mci_options *options = &call->options;
  mci_node *a = call->operands[0], *b = call->operands[1];
  const int rank = (int)mci_max(a->rank, b->rank);
  const mc_dtype dtype = mci_common_dtype(call->operands, 2);
  mci_convolution_part part = {0};
  mc_choice mode, method;
  if (MCI_CHOOSE(options, MODE, &mode, MC_CHOICE_FULL, MC_CHOICE_SAME, MC_CHOICE_VALID) != MC_OK ||
      MCI_CHOOSE(options, METHOD, &method, MC_CHOICE_DIRECT, MC_CHOICE_BY_FFT) != MC_OK ||
      read_axes(call, rank, &part.axes) != MC_OK) {
    return NULL;
  }
  a = mci_lay_along(mci_cast(a, dtype), rank, __builtin_ctz(part.axes));
  b = mci_lay_along(mci_cast(b, dtype), rank, __builtin_ctz(part.axes));
  if (!a || !b || choose_part(a, b, mode, &part) != MC_OK) return NULL;
  if (call->builder->variant == CORRELATE) b = reversed_conjugate(b, part.axes);
  if (b && mode != MC_CHOICE_VALID && options->given & (MCI_TAKES(BOUNDARY) | MCI_TAKES(FILL)))
    a = with_boundary(a, b, options, &part);
  return mci_convolve_part(a, b, &part,
                           !(options->given & MCI_TAKES(METHOD)) ? MCI_BY_SIZE
                           : method == MC_CHOICE_DIRECT          ? MCI_DIRECTLY
                                                                 : MCI_BY_FFT);
}

#define WAYS (MCI_TAKES(MODE) | MCI_TAKES(METHOD))
#define ANY_AXES \
  { NULL, WAYS | MCI_TAKES(AXIS) | MCI_TAKES(LIST), "MC_AXIS(k)" }

const mci_builder mci_convolution_builders[] = {
    {"mc_convolve", build_convolution, CONVOLVE, 2, .signature = ANY_AXES},
    {"mc_correlate", build_convolution, CORRELATE, 2, .signature = ANY_AXES},
    {"mc_convolve2d", build_convolution, CONVOLVE_2D, 2,
     .signature = {.options = WAYS | MCI_TAKES(BOUNDARY) | MCI_TAKES(FILL)}},
    {0}};

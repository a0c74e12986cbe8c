/* The frequencies of an FFT's bins, and chirps. */
#include <math.h>

#include "formula/compose.h"
#include "generators/ranges.h"

static mci_node *build_frequencies(const mci_arguments *call) {
  const mc_dtype dtype = mci_generated_dtype(call);
  const int64_t length = call->options.positional[1]->integer;
  const double spacing = mci_real_option(&call->options, MC_OPT_SPACING, 1);
  if (mci_check_inexact(dtype) != MC_OK || mci_check_count(length) != MC_OK) return NULL;
  if (length == 0) return mci_fail_null(MC_ERROR_SHAPE, "a transform of length 0 has no bins");
  if (spacing == 0 || isnan(spacing))
    return mci_fail_null(MC_ERROR_VALUE, "MC_SPACING(%g) gives no frequencies", spacing);
  const bool real = call->builder->variant;
  const int64_t positive = (length + 1) / 2;
  const double step = 1 / ((double)length * spacing);
  mci_node *bin = mci_iota(real ? length / 2 + 1 : length, 0);
  if (!real) bin = MCI_FORMULA(bin < positive ? bin : bin - length, bin, positive, length);
  return mci_cast(MCI_FORMULA(bin * step, bin, step), dtype);
}

static bool is_known(const mci_node *node) {
  return node->kind == MCI_SCALAR && node->flags & MCI_WEAK;
}

/* Where frequencies are not C scalars, bad ones give NaN. */
static mc_status check_sweep(const mci_node *f0, const mci_node *f1, mc_choice method) {
  if (!is_known(f0) || !is_known(f1)) return MC_OK;
  const double first = mci_convert(f0->scalar, MC_F64).real,
               last = mci_convert(f1->scalar, MC_F64).real;
  if (method == MC_CHOICE_LOGARITHMIC && (first == 0 || last == 0 || (first < 0) != (last < 0)))
    return mci_fail(MC_ERROR_VALUE,
                    "for MC_LOGARITHMIC, f0 and f1 must have one sign and not be 0");
  if (method == MC_CHOICE_HYPERBOLIC && (first == 0 || last == 0))
    return mci_fail(MC_ERROR_VALUE, "for MC_HYPERBOLIC, f0 and f1 must not be 0");
  return MC_OK;
}

/* The integral of the frequency from time 0. */
static mci_node *cycles(mci_node *t, mci_node *f0, mci_node *t1, mci_node *f1, mc_choice method) {
  if (method == MC_CHOICE_LINEAR)
    return MCI_FORMULA(t * (f0 + (f1 - f0) / (2 * t1) * t), t, f0, t1, f1);
  if (method == MC_CHOICE_QUADRATIC)
    return MCI_FORMULA(t * (f0 + (f1 - f0) / (3 * t1 * t1) * t * t), t, f0, t1, f1);
  if (method == MC_CHOICE_LOGARITHMIC) {
    mci_node *rate = MCI_FORMULA(log(f1 / f0) / t1, f0, t1, f1);
    return MCI_FORMULA(f0 * (rate == 0 ? t : expm1(rate * t) / rate), t, f0, rate);
  }
  mci_node *rate = MCI_FORMULA((f0 - f1) / (f1 * t1), f0, t1, f1);
  return MCI_FORMULA(f0 * (rate == 0 ? t : (rate * t > -1 ? log1p(rate * t) : log(-1 - rate * t)) / rate), t, f0, rate);
}

/* The phase is in f64, because it grows large. What is left of a cycle needs only the dtype. */
static mci_node *build_chirp(const mci_arguments *call) {
  const mc_dtype dtype = mci_generated_dtype(call);
  mc_choice method;
  if (mci_check_inexact(dtype) != MC_OK ||
      MCI_CHOOSE(&call->options, METHOD, &method, MC_CHOICE_LINEAR, MC_CHOICE_QUADRATIC,
                 MC_CHOICE_LOGARITHMIC, MC_CHOICE_HYPERBOLIC) != MC_OK) {
    return NULL;
  }
  mci_node *wide[4];
  for (int i = 0; i < 4; i++) {
    mci_node *given = call->operands[i];
    if (mci_is_complex(given->dtype))
      return mci_fail_null(MC_ERROR_DTYPE, "times and frequencies are real, not %s",
                           mc_dtype_name(given->dtype));
    wide[i] = i && is_known(given) ? mci_weak(mci_convert(given->scalar, MC_F64))
                                   : mci_cast(given, MC_F64);
    if (!wide[i]) return NULL;
  }
  if (is_known(wide[2]) && wide[2]->scalar.real == 0)
    return mci_fail_null(MC_ERROR_VALUE, "t1 is 0");
  if (check_sweep(wide[1], wide[3], method) != MC_OK) return NULL;
  mci_node *turns = mci_binary(MCI_OP_ADD, cycles(wide[0], wide[1], wide[2], wide[3], method),
                               mci_weak_real(mci_real_option(&call->options, MC_OPT_PHI, 0) / 360));
  mci_node *angle = mci_cast(MCI_FORMULA(2 * M_PI * (turns - rint(turns)), turns), mci_working_dtype(mci_real_dtype(dtype)));
  return mci_cast(
      mci_is_complex(dtype)
      ? MCI_FORMULA(cos(angle) + 1j * sin(angle), angle) : MCI_FORMULA(cos(angle), angle), dtype);
}

const mci_builder mci_signal_generator_builders[] = {
    {"mc_fftfreq", build_frequencies, false,
     .signature = {"di", MCI_TAKES(SPACING), "MC_SPACING(d)"}},
    {"mc_rfftfreq", build_frequencies, true,
     .signature = {"di", MCI_TAKES(SPACING), "MC_SPACING(d)"}},
    {"mc_chirp", build_chirp, .operand_count = 4,
     .signature = {.positional = "d", .options = MCI_TAKES(METHOD) | MCI_TAKES(PHI)}},
    {0}};

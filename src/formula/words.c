#include "formula/words.h"

#include <math.h>

#include "core/array.h"
#include "expr/c_types.h"
#include "expr/custom.h"

static bool take(const char **position, const char *phrase) {
  const char *end = mci_match_tokens(*position, phrase);
  if (end) *position = end;
  return end != NULL;
}

bool mci_take_constant(const char **position, mci_scalar *value) {
  /* clang-format off */
#define REAL(name) {#name, {.dtype = MC_F64, .real = (name)}}
#define MARKER(name) {#name, {.dtype = MC_I64, .integer = (name)}}
  static const struct {
    const char *spelling;
    mci_scalar value;
  } constants[] = {
      REAL(M_E), REAL(M_LOG2E), REAL(M_LOG10E), REAL(M_LN2), REAL(M_LN10),
      REAL(M_PI), REAL(M_PI_2), REAL(M_PI_4), REAL(M_1_PI), REAL(M_2_PI), REAL(M_2_SQRTPI),
      REAL(M_SQRT2), REAL(M_SQRT1_2),
      REAL(INFINITY), REAL(__builtin_inff()), REAL(HUGE_VAL), REAL(__builtin_huge_val()),
      REAL(NAN), REAL(__builtin_nanf("")),
      MARKER(MC_END), MARKER(MC_DROP), MARKER(MC_KEEP),
      {"true", {.dtype = MC_BOOL, .integer = 1}}, {"false", {.dtype = MC_BOOL, .integer = 0}}};
#undef REAL
#undef MARKER
  /* clang-format on */
  for (size_t i = 0; i < MCI_LENGTH(constants); i++) {
    if (!take(position, constants[i].spelling)) continue;
    *value = constants[i].value;
    return true;
  }
  return false;
}

const mci_option_word *mci_take_option(const char **position) {
  static const mci_option_word others[] = {{"mc_axis", MC_OPT_AXIS, MCI_FORM_INTEGER, 0},
                                           {"mc_keepdims()", MC_OPT_KEEPDIMS, MCI_FORM_FLAG, 0},
                                           {"MC_AXES", MC_OPT_LIST, MCI_FORM_LIST, 0},
                                           {"MC_SHAPE", MC_OPT_LIST, MCI_FORM_LIST, 0},
                                           {"MC_AT", MC_OPT_LIST, MCI_FORM_LIST, 0},
                                           {"MC_SCALAR", MC_OPT_LIST, MCI_FORM_FLAG, 0},
                                           {"MC_NO_OPTION", MC_OPT_NONE, MCI_FORM_FLAG, 0},
                                           {0}};
  const mci_option_word *const lists[] = {mci_option_words, others};
  for (size_t i = 0; i < MCI_LENGTH(lists); i++) {
    for (const mci_option_word *word = lists[i]; word->spelling; word++) {
      if (word->form != MCI_FORM_OTHER && take(position, word->spelling)) return word;
    }
  }
  return NULL;
}

mc_dtype mci_take_dtype(const char **position) {
#define NAME(id) [id] = #id
  static const char *const enumerators[MCI_DTYPE_COUNT] = {
      NAME(MC_BOOL), NAME(MC_I8),  NAME(MC_I16), NAME(MC_I32), NAME(MC_I64),
      NAME(MC_U8),   NAME(MC_U16), NAME(MC_U32), NAME(MC_U64), NAME(MC_F16),
      NAME(MC_BF16), NAME(MC_F32), NAME(MC_F64), NAME(MC_C64), NAME(MC_C128)};
#undef NAME
  for (int dtype = 0; dtype < MCI_DTYPE_COUNT; dtype++) {
    if (take(position, enumerators[dtype]) || take(position, mc_dtype_name((mc_dtype)dtype))) {
      return (mc_dtype)dtype;
    }
  }
  return take(position, "_Bool") ? MC_BOOL : MC_NO_DTYPE;
}

mc_dtype mci_take_cast(const char **position) {
  const char *next = *position;
  mc_dtype dtype = mci_take_dtype(&next);
  for (const mci_c_type *type = mci_c_types; dtype == MC_NO_DTYPE && type->spelling; type++) {
    next = *position;
    if (take(&next, type->spelling) && mci_match_tokens(next, ")")) dtype = type->dtype;
  }
  if (dtype == MC_NO_DTYPE || !take(&next, ")")) return MC_NO_DTYPE;
  *position = next;
  return dtype;
}

const mci_builder *mci_find_function(mci_token name) {
  /* The tests of <math.h>, such as isnan, are macros for the compiler's own. */
  static const char builtin[] = "__builtin_";
  /* <complex.h> makes a macro of this name too. */
  if (mci_token_is(name, "_Complex")) return mci_find_builder("complex", strlen("complex"));
  if (mci_token_is(name, "__builtin_isinf_sign")) name.end -= strlen("_sign");
  if (strncmp(name.start, builtin, strlen(builtin)) == 0) name.start += strlen(builtin);
  const mci_builder *builder = mci_find_builder(name.start, mci_token_length(name));
  return builder ? builder : mci_find_custom(name.start, mci_token_length(name));
}

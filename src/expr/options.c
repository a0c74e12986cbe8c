#include "expr/options.h"

#include <matc.h>

#include "core/scalar.h"
#include "core/shape.h"

const mci_option_word mci_option_words[] = {
#define MCI_NAMED(key, form) {"MC_" #key, MC_OPT_##key, MCI_FORM_##form, 0},
#define MCI_CHOICE(key, name, integer) {"MC_" #name, MC_OPT_##key, MCI_FORM_FLAG, integer},
#include "expr/options.def"
    {0}};

static const mci_option_word *word_of(int key, int64_t integer) {
  const mci_option_word *found = NULL;
  for (const mci_option_word *word = mci_option_words; word->spelling; word++) {
    if ((int)word->key == key && (!found || word->choice == integer)) found = word;
  }
  return found;
}

/* NULL for what is no option's key. */
static const char *name_of(int key, int64_t integer) {
  switch (key) {
    case MC_OPT_INTEGER: return "a bare integer";
    case MC_OPT_LIST: return "a list";
    case MC_OPT_DTYPE: return "a dtype";
    case MC_OPT_TEXT: return "a string";
    default: return word_of(key, integer) ? word_of(key, integer)->spelling : NULL;
  }
}

mc_opt mci_option(mc_opt_key key, int64_t integer, double first, double second) {
  return (mc_opt){.key = (int32_t)key, .integer = integer, .real = {first, second}};
}

mc_opt mci_list_option(mc_opt_key key, mc_shape list) {
  return (mc_opt){.key = (int32_t)key, .list = list};
}

mc_opt mci_operand_option(mc_opt_key key, mc_expr first, mc_expr second) {
  return (mc_opt){.key = (int32_t)key, .operands = {first, second}};
}

mc_opt mci_pointer_option(mc_opt_key key, const void *pointer, int64_t integer) {
  return (mc_opt){.key = (int32_t)key, .integer = integer, .pointer = pointer};
}

mc_opt mc_axis(int64_t axis) { return MCI_INTEGER(MC_OPT_AXIS, axis); }
mc_opt mc_keepdims(void) { return MCI_FLAG(MC_OPT_KEEPDIMS); }

/* A bad list is reported by the call that is given it, which knows the user's line. */
mc_shape mci_typed_list(const void *items, int element, int64_t count) {
  const mc_dtype dtype = mci_is_dtype(element) ? (mc_dtype)element : MC_NO_DTYPE;
  if (count < 0 || (count && (!items || !mci_is_integer(dtype)))) return (mc_shape){.rank = -1};
  mc_shape list = {.rank = (int)mci_min(count, INT32_MAX)};
  for (int64_t i = 0; count <= MC_MAX_RANK && i < count; i++) {
    list.dim[i] = mci_load_scalar((const char *)items + i * mci_dtype_bytes(dtype), dtype).integer;
  }
  return list;
}

mc_shape(mc_list)(const int64_t *items, int64_t count) {
  return mci_typed_list(items, MC_I64, count);
}

static int positional_key(char letter) {
  return letter == 'd'   ? MC_OPT_DTYPE
         : letter == 'i' ? MC_OPT_INTEGER
         : letter == 't' ? MC_OPT_TEXT
                         : MC_OPT_LIST;
}

static mc_status add_axes(mc_shape *axes, const mc_opt *option) {
  const bool list = option->key == MC_OPT_LIST;
  for (int i = 0; i < (list ? option->list.rank : 1); i++) {
    if (axes->rank == MC_MAX_RANK) return mci_fail(MC_ERROR_AXIS, "there are too many axes");
    axes->dim[axes->rank++] = list ? option->list.dim[i] : option->integer;
  }
  return MC_OK;
}

static mc_status refuse_key(int key) {
  return mci_fail(MC_ERROR_OPTION, "%d is not the key of an option", key);
}

static mc_status take_option(const mci_signature *signature, const mc_opt *option,
                             mci_options *parsed) {
  const mci_option_set bit = (mci_option_set)1 << option->key;
  if (!(signature->options & bit)) {
    if (option->key == MC_OPT_INTEGER && signature->instead_of_integer) {
      return mci_fail(MC_ERROR_OPTION, "a bare integer would be ambiguous here: use %s",
                      signature->instead_of_integer);
    }
    const char *name = name_of(option->key, option->integer);
    if (!name) return refuse_key(option->key);
    return mci_fail(MC_ERROR_OPTION, "it does not take %s%s", name,
                    option->key <= MC_OPT_DTYPE ? " here" : "");
  }
  if (signature->options & MCI_TAKES(LIST) &&
      bit & (MCI_TAKES(LIST) | MCI_TAKES(AXIS) | MCI_TAKES(INTEGER))) {
    parsed->given |= MCI_TAKES(LIST);
    return add_axes(&parsed->axes, option);
  }
  if (parsed->given & bit) {
    const char *first = name_of(option->key, parsed->named[option->key]->integer),
               *second = name_of(option->key, option->integer);
    return first == second
               ? mci_fail(MC_ERROR_OPTION, "%s is given twice", first)
               : mci_fail(MC_ERROR_OPTION, "a choice is given twice: %s and %s", first, second);
  }
  parsed->given |= bit;
  parsed->named[option->key] = option;
  return MC_OK;
}

mc_status mci_parse_options(const mci_signature *signature, const mc_opt *options, size_t count,
                            mci_options *parsed) {
  if (count && !options) return mci_fail(MC_ERROR_VALUE, "the array of options is NULL");
  const char *letters = signature->positional ? signature->positional : "";
  int filled = 0;
  parsed->given = 0;
  parsed->axes.rank = 0;
  for (size_t i = 0; i < count; i++) {
    const mc_opt *option = &options[i];
    if (option->key == MC_OPT_NONE) continue;
    if (option->key < 0 || option->key >= MCI_OPTION_KEYS) return refuse_key(option->key);
    if (option->key == MC_OPT_DTYPE) MCI_TRY(mci_check_dtype(option->integer));
    if (option->key == MC_OPT_TEXT && !option->pointer)
      return mci_fail(MC_ERROR_VALUE, "the string is NULL");
    if (option->key == MC_OPT_LIST || option->key == MC_OPT_STEP || option->key == MC_OPT_STRIDES ||
        option->key == MC_OPT_SIZES) {
      MCI_TRY(mci_check_list(&option->list));
    }
    if (letters[filled] && (option->key == positional_key(letters[filled]) ||
                            (letters[filled] == 'n' && option->key == MC_OPT_INTEGER))) {
      parsed->positional[filled++] = option;
    } else {
      MCI_TRY(take_option(signature, option, parsed));
    }
  }
  if (!letters[filled]) return MC_OK;
  return mci_fail(MC_ERROR_OPTION, "an argument is missing: %s",
                  letters[filled] == 'n' ? "an integer or a list"
                                         : name_of(positional_key(letters[filled]), 0));
}

mc_status mci_choose(const mci_options *parsed, mc_opt_key key, const mc_choice *choices, int count,
                     mc_choice *chosen) {
  const int64_t given = mci_integer_option(parsed, key, choices[0]);
  for (int i = 0; i < count; i++) {
    *chosen = choices[i];
    if (given == choices[i]) return MC_OK;
  }
  const mci_option_word *word = word_of((int)key, given);
  return mci_fail(MC_ERROR_OPTION, "it does not take %s",
                  word->choice == given ? word->spelling : "that choice");
}

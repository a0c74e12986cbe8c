/* Checking a call's options and its positional parameters that are not operands. */
#ifndef MATC_EXPR_OPTIONS_H
#define MATC_EXPR_OPTIONS_H

#include <matc/keywords.h>

#include "core/error.h"

/* Keys as bits. */
__extension__ typedef unsigned __int128 mci_option_set __attribute__((aligned(8)));
enum { MCI_OPTION_KEYS = 128, MCI_MAX_POSITIONAL = 4 };

#define MCI_TAKES(key) ((mci_option_set)1 << MC_OPT_##key)

/* What an option's macro has in its brackets. */
typedef enum {
  MCI_FORM_FLAG, /* no brackets */
  MCI_FORM_INTEGER,
  MCI_FORM_LIST,
  MCI_FORM_REAL,
  MCI_FORM_TWO_REALS,
  MCI_FORM_OPERAND,
  MCI_FORM_TWO_OPERANDS,
  MCI_FORM_OTHER /* which a formula cannot write */
} mci_option_form;

typedef struct {
  const char *spelling;
  mc_opt_key key;
  mci_option_form form;
  int choice; /* the integer of a flag that shares its key, or 0 */
} mci_option_word;

/* It ends in an empty row. */
extern const mci_option_word mci_option_words[];

typedef struct {
  /* One letter for each positional parameter: d for a dtype, i an integer, l a list, n either of
   * those two, t text. NULL is none. */
  const char *positional;
  /* The named options, as MCI_TAKES bits. With LIST, any number of MC_AXIS and lists give axes;
   * with INTEGER too, so do bare integers. */
  mci_option_set options;
  /* The options to suggest in place of a bare integer, or NULL. */
  const char *instead_of_integer;
} mci_signature;

/* It points into the caller's array. */
typedef struct {
  const mc_opt *positional[MCI_MAX_POSITIONAL];
  mci_option_set given; /* MCI_TAKES bits; LIST is set if there are axes */
  const mc_opt *named[MCI_OPTION_KEYS];
  mc_shape axes;
} mci_options;

mc_status mci_parse_options(const mci_signature *signature, const mc_opt *options, size_t count,
                            mci_options *parsed);

/* NULL if it was not given. */
static inline const mc_opt *mci_option_given(const mci_options *parsed, mc_opt_key key) {
  return parsed->given >> key & 1 ? parsed->named[key] : NULL;
}

static inline int64_t mci_integer_option(const mci_options *parsed, mc_opt_key key,
                                         int64_t otherwise) {
  const mc_opt *option = mci_option_given(parsed, key);
  return option ? option->integer : otherwise;
}

static inline double mci_real_option(const mci_options *parsed, mc_opt_key key, double otherwise) {
  const mc_opt *option = mci_option_given(parsed, key);
  return option ? option->real[0] : otherwise;
}

/* A positional parameter with the letter n. */
static inline mc_shape mci_numbers(const mc_opt *option) {
  return option->key == MC_OPT_LIST ? option->list : (mc_shape){1, {option->integer}};
}

/* Which of a function's choices for a key was given. The first is its default. */
#define MCI_CHOOSE(parsed, key, chosen, ...) \
  mci_choose(parsed, MC_OPT_##key, (const mc_choice[]){__VA_ARGS__}, MCI_COUNT(__VA_ARGS__), chosen)
mc_status mci_choose(const mci_options *parsed, mc_opt_key key, const mc_choice *choices, int count,
                     mc_choice *chosen);

#endif

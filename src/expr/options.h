/* Checking a call's options and its positional parameters that are not operands. */
#ifndef MATC_EXPR_OPTIONS_H
#define MATC_EXPR_OPTIONS_H

#include <matc/options.h>

enum { MCI_OPTION_KEYS = MC_OPT_WORKSPACE_MINIMUM + 1, MCI_MAX_POSITIONAL = 4 };

#define MCI_TAKES(key) (UINT64_C(1) << MC_OPT_##key)

typedef struct {
  /* One letter for each positional parameter: d for a dtype, i an integer, l a list, t text. NULL
   * is none. */
  const char *positional;
  /* The named options, as MCI_TAKES bits. With LIST, any number of MC_AXIS and lists give axes;
   * with INTEGER too, so do bare integers. */
  uint64_t options;
  /* The options to suggest in place of a bare integer, or NULL. */
  const char *instead_of_integer;
} mci_signature;

/* It points into the caller's array. */
typedef struct {
  const mc_opt *positional[MCI_MAX_POSITIONAL];
  uint64_t given; /* MCI_TAKES bits; LIST is set if there are axes */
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

#endif

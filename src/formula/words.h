/* The names that formulas know, apart from the builders': constants, dtypes and options. A macro
 * that wraps MC expands its argument first, so each is also known by what it expands to. */
#ifndef MATC_FORMULA_WORDS_H
#define MATC_FORMULA_WORDS_H

#include "core/scalar.h"
#include "expr/call.h"
#include "formula/tokens.h"

/* These look at the text at *position, and move past what they recognise. */
bool mci_take_constant(const char **position, mci_scalar *value);
const mci_option_word *mci_take_option(const char **position);
mc_dtype mci_take_dtype(const char **position);
/* The same for a dtype or a C type, with the ')' that ends a cast. */
mc_dtype mci_take_cast(const char **position);

/* NULL if there is none. */
const mci_builder *mci_find_function(mci_token name);

#endif

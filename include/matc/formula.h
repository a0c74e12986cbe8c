/* Formulas: expressions in C's own notation. */
#ifndef MATC_FORMULA_H
#define MATC_FORMULA_H

#include "lift.h"

/* MC(a*a + b/2.0 + abs(a), a, b) builds the same graph as the calls would. Every operand that the
 * text names is listed after it. */
#define MC(text, ...) \
  MCI_NODE(mci_literal_formula(MCI_SITE, #text, #__VA_ARGS__, MCI_OPERANDS(__VA_ARGS__)))

/* The same from strings made at run time. `names` lists the operands, separated by commas. */
#define mc_formula_n(text, names, operands, count) \
  MCI_NODE(mci_formula(MCI_SITE, text, names, operands, (size_t)(count)))
MCI_API mc_expr(mc_formula_n)(const char *text, const char *names, const mc_expr *operands,
                              size_t count);

MCI_API mc_expr mci_formula(const char *site, const char *text, const char *names,
                            const mc_expr *operands, size_t count);
/* The same for strings that are literals. */
MCI_API mc_expr mci_literal_formula(const char *site, const char *text, const char *names,
                                    const mc_expr *operands, size_t count);

#endif

/* The program's own elementwise operators, written in C and fused like the built-in ones. */
#ifndef MATC_CUSTOM_H
#define MATC_CUSTOM_H

#include "keywords.h"

/* Defines an operator for all threads, until the process ends. `source` is C text with a function
 * of that name, whose signature gives the dtypes. Both strings are copied.
 *
 *   mc_define_operator("leaky", "T leaky(T x, T slope) { return x > 0 ? x : slope * x; }");
 *
 * Defining a name again with the same text does nothing, and with another text is an error. The
 * text is compiled by the first run that needs it. */
MCI_API mc_status mc_define_operator(const char *name, const char *source);
#define mc_define_operator(name, source) MCI_CONSUME(status, (mc_define_operator)(name, source))

/* mc_apply(name, operands...) applies an operator. Formulas and mc_call know it by its name too. */
#define mc_apply(name, ...) MCI_APPLY(name, __VA_ARGS__)
#define mc_apply_n(name, operands, count) MCI_BUILD(name, operands, (size_t)(count), MCI_NONE)

#endif

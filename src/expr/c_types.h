/* C's arithmetic types, as a formula's cast or a snippet's signature spells them. */
#ifndef MATC_EXPR_C_TYPES_H
#define MATC_EXPR_C_TYPES_H

#include <matc/types.h>

typedef struct {
  const char *spelling; /* with one space between words */
  mc_dtype dtype;
} mci_c_type;

/* It ends in an empty row. */
extern const mci_c_type mci_c_types[];

#endif

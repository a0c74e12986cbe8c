/* The programs of formulas seen before. They are found by their strings in full, because a buffer
 * may hold another formula the next time. */
#ifndef MATC_FORMULA_CACHE_H
#define MATC_FORMULA_CACHE_H

#include "formula/program.h"
#include "formula/template.h"

/* For the text, and for the names. Nothing recurses, so nesting needs no limit of its own. */
enum { MCI_MAX_FORMULA_BYTES = 1 << 20 };

typedef struct {
  const mci_formula_program *program; /* NULL on an error */
  mci_resource *reference;            /* for the caller to release when done; it may be NULL */
  mci_templates *templates;           /* NULL if the formula can have none */
} mci_found_formula;

/* Parses the formula if need be. `literal` says that the strings are likely to keep their
 * addresses. */
mci_found_formula mci_find_formula(const char *text, const char *names, bool literal);

#endif

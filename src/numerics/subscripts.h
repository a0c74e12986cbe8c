/* Einsum's notation. A label becomes its character's code, so no text goes any further. */
#ifndef MATC_NUMERICS_SUBSCRIPTS_H
#define MATC_NUMERICS_SUBSCRIPTS_H

#include <matc/types.h>

/* Fills in a list for each of `count` operands, and after an arrow one more for the result. */
mc_status mci_parse_subscripts(const char *text, size_t count, mc_shape *lists, bool *has_result);

/* Adds a mark under an item of a list to the pending error. The text has been parsed. */
void mci_point_at_subscript(const char *text, size_t list, int item);

#endif

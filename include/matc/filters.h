/* Filters, interpolation and polynomials. */
#ifndef MATC_FILTERS_H
#define MATC_FILTERS_H

#include "keywords.h"

#endif

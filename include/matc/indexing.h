/* Gathering and scattering by index. */
#ifndef MATC_INDEXING_H
#define MATC_INDEXING_H

#include "options.h"

#endif

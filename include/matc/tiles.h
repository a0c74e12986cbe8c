/* Windows on a surface, cache hints and prefetching. */
#ifndef MATC_TILES_H
#define MATC_TILES_H

#include "options.h"

#endif

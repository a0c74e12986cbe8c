/* Statistics and norms. */
#ifndef MATC_STATISTICS_H
#define MATC_STATISTICS_H

#include "keywords.h"

#endif

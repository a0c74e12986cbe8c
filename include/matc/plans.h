/* Plans: statements that are prepared once and run many times. */
#ifndef MATC_PLANS_H
#define MATC_PLANS_H

#include "options.h"

#endif

/* Linear algebra. */
#ifndef MATC_LINALG_H
#define MATC_LINALG_H

#include "keywords.h"

#endif

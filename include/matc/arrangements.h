/* Views that rearrange, join, pad and repeat. */
#ifndef MATC_ARRANGEMENTS_H
#define MATC_ARRANGEMENTS_H

#include "keywords.h"

#endif

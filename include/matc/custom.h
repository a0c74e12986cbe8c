/* The program's own operators. */
#ifndef MATC_CUSTOM_H
#define MATC_CUSTOM_H

#include "keywords.h"

#endif

/* Sorting, scans and searches. */
#ifndef MATC_ORDER_H
#define MATC_ORDER_H

#include "keywords.h"

#endif

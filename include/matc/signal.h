/* Convolution, resampling and spectra. */
#ifndef MATC_SIGNAL_H
#define MATC_SIGNAL_H

#include "keywords.h"

#endif

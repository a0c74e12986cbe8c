// The system headers that most tests need. The project's own stay out, so that changing one does
// not mean precompiling these again.
#ifndef MATC_TESTS_PRECOMPILED_H
#define MATC_TESTS_PRECOMPILED_H

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <functional>
#include <numeric>
#include <thread>

#endif

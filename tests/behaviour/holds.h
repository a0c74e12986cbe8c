// Checks a tensor against a formula for its elements.
#ifndef MATC_TESTS_HOLDS_H
#define MATC_TESTS_HOLDS_H

#include <cmath>

#include "support/harness.h"

namespace matc_test {

// Compares element (row, column) with a function of them, and reports the first that differs.
template <class T, class Function>
testing::AssertionResult holds(Expr t, Function expected, double tolerance = 0) {
  const std::vector<T> got = read<T>(t);
  const int64_t columns = size(t, -1);
  for (int64_t i = 0; i < count(t); i++) {
    const T want = static_cast<T>(expected(i / columns, i % columns)),
            have = got.at(static_cast<size_t>(i));
    if (!(static_cast<double>(std::abs(have - want)) <= tolerance)) {
      return testing::AssertionFailure() << "element " << i << " is " << have << ", not " << want;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace matc_test

#endif

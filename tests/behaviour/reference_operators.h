// What each elementwise operator should give, in terms of the C library and 128-bit integers.
#ifndef MATC_TESTS_REFERENCE_OPERATORS_H
#define MATC_TESTS_REFERENCE_OPERATORS_H

#include <map>
#include <string>

#include "reference_numbers.h"

namespace reference {

// How the result's dtype follows from the operands' common one.
enum class Result { same, counting, magnitude, floating, truth, complex };

enum class Accuracy {
  exact,        // correctly rounded
  either_zero,  // the same, but a tie between 0 and -0 may go either way
  approximate,  // a few units in the last place
  libm          // whatever the C library gives
};

// One generic lambda, instantiated for each width.
struct RealFunction {
  RealFunction() = default;
  template <class Function>
  RealFunction(Function function) : narrow(function), wide(function), widest(function) {}
  float (*narrow)(float, float, float) = nullptr;
  double (*wide)(double, double, double) = nullptr;
  Real (*widest)(Real, Real, Real) = nullptr;
};

struct Operator {
  Result result;
  Accuracy accuracy;
  RealFunction real;
  // Before wrapping. Null where integers are computed as floats.
  Wide (*integer)(Wide a, Wide b, Wide c, int width) = nullptr;
  Number (*complex)(Number a, Number b, Number c) = nullptr;
  // It takes complex operands, and numpy/test_complex_functions.py judges the values.
  bool complex_by_numpy = false;

  [[nodiscard]] bool takes(mc_dtype dtype) const;
  [[nodiscard]] mc_dtype result_dtype(mc_dtype dtype) const;
  // Rounded to the dtype, unless the operator is approximate or the operands are complex.
  [[nodiscard]] Number apply(mc_dtype dtype, Number a, Number b, Number c) const;
};

// By the builder's name without its prefix.
const std::map<std::string, Operator> &operators();

}  // namespace reference

#endif

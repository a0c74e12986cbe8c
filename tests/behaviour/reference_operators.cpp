#include "reference_operators.h"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

Wide product(Wide a, Wide b) {
  const uint64_t low_bits = static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
  return low_bits;
}

Wide power(Wide base, Wide exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const Wide half = power(base, exponent / 2);
  return product(product(half, half), exponent % 2 ? base : 1);
}

Wide shift_left(Wide a, Wide count, int width) {
  return count < 0 || count >= width ? 0 : product(a, Wide{1} << count);
}

Wide shift_right(Wide a, Wide count, int width) {
  return a >> (count < 0 || count >= width ? width : count);
}

// erfc magnifies the rounding of its argument by 2 x^2, which even a long double cannot absorb in
// the far tail. So the first-order effect of that rounding is added back.
Real normal_distribution(Real x) {
  const Real root = std::sqrt(0.5L), root_error = -std::fma(root, root, -0.5L) / (2 * root);
  const Real argument = -x * root;
  if (!std::isfinite(x) || std::fabs(x) > 100) return std::erfc(argument) / 2;
  const Real error = std::fma(-x, root, -argument) - x * root_error;
  return std::erfc(argument) / 2 - error * std::exp(-argument * argument) / std::sqrt(pi);
}

float fused(float a, float b, float c) { return std::fma(a, b, c); }
double fused(double a, double b, double c) { return std::fma(a, b, c); }

// For halves, whose product is exact. A bf16 addend can be too small for even a long double to
// notice, so a sum that might be a tie moves one step towards what it lost.
Real fused(Real a, Real b, Real c) {
  const Real exact = a * b, total = exact + c, taken = total - exact;
  const Real lost = (exact - (total - taken)) + (c - taken);
  if (!std::isfinite(total) || lost == 0 || static_cast<double>(total) != total) return total;
  return std::nextafter(total, lost * infinity);
}

#define OPERANDS(T) [[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T c
#define REAL(...) RealFunction([](OPERANDS(auto)) { return static_cast<decltype(a)>(__VA_ARGS__); })
#define INTEGER(...) [](OPERANDS(Wide), [[maybe_unused]] int width) -> Wide { return __VA_ARGS__; }
#define COMPLEX(...) [](OPERANDS(Number)) -> Number { return __VA_ARGS__; }
#define ORDERED(...) REAL(__VA_ARGS__), INTEGER(__VA_ARGS__)
#define ANY_KIND(...) ORDERED(__VA_ARGS__), COMPLEX(__VA_ARGS__)
#define MATH(...) \
  { Result::floating, Accuracy::approximate, REAL(__VA_ARGS__) }
#define ANALYTIC(...) \
  { Result::floating, Accuracy::approximate, REAL(__VA_ARGS__), nullptr, nullptr, true }
#define EACH_PART(function) COMPLEX({function(a.real()), function(a.imag())})

std::map<std::string, Operator> make_operators() {
  constexpr Result same = Result::same, counting = Result::counting, truth = Result::truth,
                   floating = Result::floating, magnitude = Result::magnitude;
  constexpr Accuracy exact = Accuracy::exact, either_zero = Accuracy::either_zero;
  return {
      {"add", {counting, exact, ANY_KIND(a + b)}},
      {"sub", {counting, exact, ANY_KIND(a - b)}},
      {"mul", {counting, exact, REAL(a * b), INTEGER(product(a, b)), COMPLEX(a * b)}},
      {"div", {counting, exact, REAL(a / b), INTEGER(b ? a / b : 0), COMPLEX(a / b)}},
      {"rem", {counting, exact, REAL(std::fmod(a, b)), INTEGER(b ? a % b : 0)}},
      {"neg", {counting, exact, ANY_KIND(-a)}},
      {"pow",
       {counting, Accuracy::approximate, REAL(std::pow(a, b)), INTEGER(power(a, b)), nullptr,
        true}},
      {"fma",
       {counting, exact, REAL(fused(a, b, c)), INTEGER(product(a, b) + c), COMPLEX(a * b + c)}},
      {"abs",
       {magnitude, exact, REAL(std::fabs(a)), INTEGER(a < 0 ? -a : a), COMPLEX(std::abs(a))}},
      {"sign",
       {same, exact,
        REAL(a > 0   ? 1
             : a < 0 ? -1
                     : a + 0),
        INTEGER((a > 0) - (a < 0)), nullptr, true}},
      {"minimum",
       {same, either_zero, REAL(std::isunordered(a, b) ? a + b : std::min(a, b)),
        INTEGER(std::min(a, b))}},
      {"maximum",
       {same, either_zero, REAL(std::isunordered(a, b) ? a + b : std::max(a, b)),
        INTEGER(std::max(a, b))}},
      {"fmin", {same, either_zero, REAL(std::fmin(a, b)), INTEGER(std::min(a, b))}},
      {"fmax", {same, either_zero, REAL(std::fmax(a, b)), INTEGER(std::max(a, b))}},

      {"lt", {truth, exact, ORDERED(a < b)}},
      {"le", {truth, exact, ORDERED(a <= b)}},
      {"gt", {truth, exact, ORDERED(a > b)}},
      {"ge", {truth, exact, ORDERED(a >= b)}},
      {"eq", {truth, exact, ANY_KIND(a == b)}},
      {"ne", {truth, exact, ANY_KIND(a != b)}},
      {"isnan",
       {truth, exact, REAL(std::isnan(a)), INTEGER(0),
        COMPLEX(std::isnan(a.real()) || std::isnan(a.imag()))}},
      {"isinf",
       {truth, exact, REAL(std::isinf(a)), INTEGER(0),
        COMPLEX(std::isinf(a.real()) || std::isinf(a.imag()))}},
      {"isfinite",
       {truth, exact, REAL(std::isfinite(a)), INTEGER(1),
        COMPLEX(std::isfinite(a.real()) && std::isfinite(a.imag()))}},
      {"signbit", {truth, exact, REAL(std::signbit(a)), INTEGER(a < 0)}},

      {"bitand", {same, exact, {}, INTEGER(a & b)}},
      {"bitor", {same, exact, {}, INTEGER(a | b)}},
      {"bitxor", {same, exact, {}, INTEGER(a ^ b)}},
      {"bitnot", {same, exact, {}, INTEGER(width == 1 ? 1 - a : ~a)}},
      {"shl", {counting, exact, {}, INTEGER(shift_left(a, b, width))}},
      {"shr", {counting, exact, {}, INTEGER(shift_right(a, b, width))}},

      {"floor", {same, exact, REAL(std::floor(a)), INTEGER(a)}},
      {"ceil", {same, exact, REAL(std::ceil(a)), INTEGER(a)}},
      {"trunc", {same, exact, REAL(std::trunc(a)), INTEGER(a)}},
      {"round", {same, exact, REAL(std::round(a)), INTEGER(a), EACH_PART(std::round)}},
      {"rint", {floating, exact, REAL(std::rint(a)), nullptr, EACH_PART(std::rint)}},
      {"copysign", {floating, exact, REAL(std::copysign(a, b))}},
      {"fdim", {floating, exact, REAL(std::fdim(a, b))}},
      {"remainder", {floating, exact, REAL(std::remainder(a, b))}},

      {"sqrt", {floating, exact, REAL(std::sqrt(a)), nullptr, nullptr, true}},
      {"cbrt", MATH(std::cbrt(a))},
      {"hypot", MATH(std::hypot(a, b))},
      {"exp", ANALYTIC(std::exp(a))},
      {"exp2", ANALYTIC(std::exp2(a))},
      {"expm1", ANALYTIC(std::expm1(a))},
      {"log", ANALYTIC(std::log(a))},
      {"log2", ANALYTIC(std::log2(a))},
      {"log10", ANALYTIC(std::log10(a))},
      {"log1p", ANALYTIC(std::log1p(a))},
      {"sin", ANALYTIC(std::sin(a))},
      {"cos", ANALYTIC(std::cos(a))},
      {"tan", ANALYTIC(std::tan(a))},
      {"asin", ANALYTIC(std::asin(a))},
      {"acos", ANALYTIC(std::acos(a))},
      {"atan", ANALYTIC(std::atan(a))},
      {"atan2", MATH(std::atan2(a, b))},
      {"sinh", ANALYTIC(std::sinh(a))},
      {"cosh", ANALYTIC(std::cosh(a))},
      {"tanh", ANALYTIC(std::tanh(a))},
      {"asinh", ANALYTIC(std::asinh(a))},
      {"acosh", ANALYTIC(std::acosh(a))},
      {"atanh", ANALYTIC(std::atanh(a))},
      {"erf", MATH(std::erf(a))},
      {"erfc", MATH(std::erfc(a))},
      {"normcdf", MATH(normal_distribution(a))},
      {"tgamma", {floating, Accuracy::libm, REAL(std::tgamma(a))}},
      {"lgamma", {floating, Accuracy::libm, REAL(std::lgamma(a))}},

      {"real", {magnitude, exact, ORDERED(a), COMPLEX(a.real())}},
      {"imag", {magnitude, exact, ORDERED(0), COMPLEX(a.imag())}},
      {"conj", {same, exact, ORDERED(a), COMPLEX(std::conj(a))}},
      {"complex", {Result::complex, exact, REAL(a)}},
      {"where", {same, exact, ORDERED(a != 0 ? b : c), COMPLEX(a != Number(0) ? b : c)}},

      {"and", {truth, exact, ORDERED(a != 0 && b != 0), COMPLEX(a != 0.0L && b != 0.0L)}},
      {"or", {truth, exact, ORDERED(a != 0 || b != 0), COMPLEX(a != 0.0L || b != 0.0L)}},
      {"not", {truth, exact, ORDERED(a == 0), COMPLEX(a == 0.0L)}},
      {"fabs", {floating, exact, REAL(std::fabs(a))}},
      {"fmod", {counting, exact, REAL(std::fmod(a, b)), INTEGER(b ? a % b : 0)}},
      {"nearbyint", {floating, exact, REAL(std::nearbyint(a)), nullptr, EACH_PART(std::nearbyint)}},
  };
}

}  // namespace

bool Operator::takes(mc_dtype dtype) const {
  if (is_complex(dtype)) return complex != nullptr || complex_by_numpy;
  return !is_inexact(dtype) || real.widest != nullptr;
}

mc_dtype Operator::result_dtype(mc_dtype dtype) const {
  switch (result) {
    case Result::counting: return dtype == MC_BOOL ? MC_I32 : dtype;
    case Result::magnitude: return real_dtype(dtype);
    case Result::floating: return is_inexact(dtype) ? dtype : promote(dtype, MC_F16);
    case Result::complex: return promote(dtype, MC_C64);
    case Result::truth: return MC_BOOL;
    default: return dtype;
  }
}

Number Operator::apply(mc_dtype dtype, Number a, Number b, Number c) const {
  if (is_complex(dtype)) return complex(a, b, c);
  const Real x = a.real(), y = b.real(), z = c.real();
  const mc_dtype out = result_dtype(dtype);
  if (result == Result::complex)
    return {round_to(x, real_dtype(out)), round_to(y, real_dtype(out))};
  if (!is_inexact(dtype) && integer) {
    const int width = out == MC_BOOL ? 1 : 8 * traits(out).bytes;
    return wrap(integer(static_cast<Wide>(x), static_cast<Wide>(y), static_cast<Wide>(z), width),
                out);
  }
  if (accuracy == Accuracy::approximate || out == MC_BOOL) return real.widest(x, y, z);
  // Rounding twice, through long double, would spoil some f32 and f64 results.
  if (out == MC_F64) {
    return real.wide(static_cast<double>(x), static_cast<double>(y), static_cast<double>(z));
  }
  if (out == MC_F32) {
    return real.narrow(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
  }
  return round_to(real.widest(x, y, z), out);
}

const std::map<std::string, Operator> &operators() {
  static const std::map<std::string, Operator> table = make_operators();
  return table;
}

}  // namespace reference

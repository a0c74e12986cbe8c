// The short float formats of tensor cores, worked out from their definitions and not from matc's
// own conversions.
#ifndef MATC_SIMULATOR_PRECISION_H
#define MATC_SIMULATOR_PRECISION_H

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>

namespace simulator {

struct Format {
  int fraction_bits;  // 0 leaves a value as it is
  int bias;           // which is also the largest exponent
};

constexpr Format as_given{0, 0}, f16_format{10, 15}, bf16_format{7, 127}, tf32_format{10, 127};

// To nearest, with ties to even.
inline double rounded(double value, Format format) {
  if (format.fraction_bits == 0 || value == 0 || !std::isfinite(value)) return value;
  const int last_place = std::max(std::ilogb(value), 1 - format.bias) - format.fraction_bits;
  const double result = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  return std::abs(result) < std::ldexp(2, format.bias) ? result : std::copysign(HUGE_VAL, value);
}

inline std::complex<double> rounded(std::complex<double> value, Format format) {
  return {rounded(value.real(), format), rounded(value.imag(), format)};
}

template <int fraction_bits, int bias>
class Half {
 public:
  explicit Half(double value) {
    const double size = std::abs(rounded(value, {fraction_bits, bias}));
    int magnitude = special * unit + (std::isnan(size) ? unit / 2 : 0);
    if (std::isfinite(size)) {
      const int exponent = std::max(size == 0 ? -bias : std::ilogb(size), 1 - bias);
      magnitude = (exponent + bias - 1) * unit +
                  static_cast<int>(std::ldexp(size, fraction_bits - exponent));
    }
    bits_ = static_cast<uint16_t>(magnitude | (std::signbit(value) ? sign : 0));
  }

  explicit operator double() const {
    const int exponent = (bits_ & ~sign) / unit, fraction = bits_ % unit;
    const double size = exponent == special
                            ? (fraction != 0 ? std::nan("") : HUGE_VAL)
                            : std::ldexp(fraction + (exponent != 0 ? unit : 0),
                                         std::max(exponent, 1) - bias - fraction_bits);
    return (bits_ & sign) != 0 ? -size : size;
  }

 private:
  static constexpr int unit = 1 << fraction_bits, special = 2 * bias + 1, sign = 0x8000;
  uint16_t bits_;
};

using F16 = Half<f16_format.fraction_bits, f16_format.bias>;
using Bf16 = Half<bf16_format.fraction_bits, bf16_format.bias>;

}  // namespace simulator

#endif

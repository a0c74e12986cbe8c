// Host twins of PTX instructions; see ptx.h. They work in arithmetic where matc's fallbacks work on
// bits, so that the two do not share a mistake. As in cuda_fp16.hpp, a NaN loses sign and payload.

namespace matc_simulator::ptx {

// To nearest, ties to even, in a 16-bit format with this many bits of fraction.
inline unsigned short round_to_half(float value, int fraction_bits) {
  if (value != value) return 0x7fff;
  const int bias = (1 << (14 - fraction_bits)) - 1, infinity = (2 * bias + 1) << fraction_bits;
  const int sign = __builtin_signbit(value) ? 0x8000 : 0;
  const double size = __builtin_fabs(value);
  if (size >= __builtin_ldexp(1, bias + 1)) return sign | infinity;
  const int exponent = size < __builtin_ldexp(1, 1 - bias) ? 1 - bias : __builtin_ilogb(size);
  const int steps = __builtin_rint(__builtin_ldexp(size, fraction_bits - exponent));
  // The leading bit, and a carry out of the fraction, each add one to the exponent's field.
  return sign | (((exponent + bias - 1) << fraction_bits) + steps);
}

inline void cvt_rn_bf16_f32(unsigned short &half, float value) { half = round_to_half(value, 7); }
inline void cvt_rn_f16_f32(unsigned short &half, float value) { half = round_to_half(value, 10); }

inline void cvt_f32_f16(float &value, unsigned short half) {
  const int field = half >> 10 & 31, fraction = half & 1023;
  const float size = field == 31  ? __builtin_inff()
                     : field == 0 ? __builtin_ldexpf(fraction, -24)
                                  : __builtin_ldexpf(1024 + fraction, field - 25);
  value = half & 0x8000 ? -size : size;
  if (field == 31 && fraction != 0) value = __builtin_bit_cast(float, 0x7fffffff);
}

}  // namespace matc_simulator::ptx

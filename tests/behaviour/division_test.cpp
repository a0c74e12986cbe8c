// Integer division and fmod, which the host computes from a rounded quotient.

#include <cmath>
#include <limits>
#include <random>

#include "support/harness.h"

namespace matc_test {
namespace {

using Division = Behaviour;

// The ends of the range, small values, and values of every size.
template <class T>
std::vector<T> integers() {
  const T least = std::numeric_limits<T>::min(), most = std::numeric_limits<T>::max();
  std::vector<T> list = {least, static_cast<T>(least + 1), static_cast<T>(most - 1), most};
  for (int value = -20; value <= 20; value++) list.push_back(static_cast<T>(value));
  std::mt19937 bits(5);  // NOLINT(cert-*): a test must repeat
  while (list.size() < 256) {
    const auto value = static_cast<T>(bits());
    list.push_back(static_cast<T>(value >> bits() % (8 * sizeof(T))));
  }
  return list;
}

template <class T>
void check_integers(mc_dtype dtype) {
  const std::vector<T> list = integers<T>();
  const Expr a = wrap(list.data(), dtype, {256, 1}), b = wrap(list.data(), dtype, {256});
  Values quotients, remainders;
  const std::vector<int64_t> wide(list.begin(), list.end());
  for (const int64_t x : wide) {
    for (const int64_t y : wide) {
      quotients.push_back(y ? static_cast<T>(x / y) : 0);
      remainders.push_back(y ? static_cast<T>(x % y) : 0);
    }
  }
  EXPECT_TRUE(same_values(values(a / b), quotients)) << mc_dtype_name(dtype);
  EXPECT_TRUE(same_values(values(a % b), remainders)) << mc_dtype_name(dtype);
}

TEST_F(Division, OfIntegersIsExact) {
  check_integers<int8_t>(MC_I8);
  check_integers<uint8_t>(MC_U8);
  check_integers<int16_t>(MC_I16);
  check_integers<uint16_t>(MC_U16);
  check_integers<int32_t>(MC_I32);
  check_integers<uint32_t>(MC_U32);
}

// The dividends lie at and beside multiples of the divisor, where a quotient rounds the wrong way.
template <class T>
void check_fmod(mc_dtype dtype) {
  std::mt19937_64 bits(7);  // NOLINT(cert-*): a test must repeat
  std::vector<T> a, b;
  Values expected;
  for (int i = 0; i < 20000; i++) {
    const int least = std::numeric_limits<T>::min_exponent;
    const T divisor = std::ldexp(static_cast<T>(bits() | 1), (i % 5 ? -64 : least - 70) + i % 7);
    const T multiple = divisor * static_cast<T>(bits() >> (6 + i % 58));
    const T dividend = std::nextafter(multiple, multiple * static_cast<T>(i % 3));
    a.push_back(i % 2 ? dividend : -dividend);
    b.push_back(i % 4 < 2 ? divisor : -divisor);
    expected.push_back(std::fmod(a.back(), b.back()));
  }
  EXPECT_TRUE(same_values(
      values(fmod(wrap(a.data(), dtype, {20000}), wrap(b.data(), dtype, {20000}))), expected));
}

TEST_F(Division, FmodIsExactBesideMultiples) {
  check_fmod<float>(MC_F32);
  check_fmod<double>(MC_F64);
}

}  // namespace
}  // namespace matc_test

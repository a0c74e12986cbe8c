// FFTs that are too large for the direct sum, and that an executor may tile or split.
#include <cmath>

#include "reference_checks.h"

namespace reference {
namespace {

using Signal = std::vector<Number>;

// Splits off the least prime factor at each level, in long double.
void transform(const Number *input, size_t stride, const Signal &roots, Number *output,
               size_t length) {
  if (length == 1) {
    *output = *input;
    return;
  }
  size_t factor = 2;
  while (length % factor) factor++;
  const size_t part = length / factor;
  for (size_t i = 0; i < factor; i++)
    transform(input + i * stride, stride * factor, roots, output + i * part, part);
  Signal terms(factor);
  for (size_t k = 0; k < part; k++) {
    for (size_t i = 0; i < factor; i++) terms[i] = output[i * part + k];
    for (size_t at = k; at < length; at += part) {
      Number total = terms[0];
      for (size_t i = 1; i < factor; i++) total += terms[i] * roots[i * at % length * stride];
      output[at] = total;
    }
  }
}

// Of each row of a matrix.
Array spectrum_of(const Array &signal) {
  const auto length = static_cast<size_t>(signal.shape[1]);
  Signal roots(length);
  for (size_t i = 0; i < length; i++)
    roots[i] =
        std::polar(1.0L, -2 * std::acos(-1.0L) * static_cast<Real>(i) / static_cast<Real>(length));
  Array spectrum = signal;
  spectrum.dtype = promote(signal.dtype, MC_C64);
  for (size_t at = 0; at < signal.values.size(); at += length)
    transform(&signal.values[at], 1, roots, &spectrum.values[at], length);
  return is_complex(signal.dtype) ? spectrum : slice(spectrum, 1, 0, signal.shape[1] / 2 + 1);
}

// The root mean square of the error is within a few roundings of that of the values.
testing::AssertionResult agrees(const Array &got, const Array &expected) {
  if (got.dtype != expected.dtype || got.shape != expected.shape)
    return testing::AssertionFailure() << "the dtype or the shape differs";
  Real error = 0, size = 0;
  for (size_t i = 0; i < got.values.size(); i++) {
    error += std::norm(got.values[i] - expected.values[i]);
    size += std::norm(expected.values[i]);
  }
  const Real roundings = std::sqrt(error / size) / spacing(1, expected.dtype);
  if (roundings <= 3) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error is " << roundings << " roundings";
}

enum class Layout { rows, columns, reversed, unaligned };

// A view with the values of a matrix, in a tensor of its own.
mc_expr laid_out(const Array &values, Layout layout) {
  const int64_t rows = values.shape[0], length = values.shape[1];
  mc_expr view{};
  switch (layout) {
    case Layout::rows: return tensor(values);
    case Layout::columns: view = mc::transpose(mc::blank(values.dtype, {length, rows})); break;
    case Layout::reversed:
      view = mc::slice_axis(mc::blank(values.dtype, {rows, length}), 1, -1, MC_END, MC_STEP(-1));
      break;
    case Layout::unaligned:
      view = mc::slice_axis(mc::blank(values.dtype, {rows, length + 1}), 1, 1, MC_END);
  }
  EXPECT_EQ(mc::run(view, tensor(values)), MC_OK);
  return view;
}

// Reads and writes each layout, forwards and backwards.
void check_transforms(mc_dtype dtype, const Shape &shape, const std::vector<Layout> &layouts) {
  const Array signal = noise(dtype, shape, 1), spectrum = spectrum_of(signal);
  const bool real = !is_complex(dtype);
  for (const Layout layout : layouts) {
    SCOPED_TRACE(std::string(traits(dtype).name) + testing::PrintToString(shape) + ", layout " +
                 std::to_string(static_cast<int>(layout)));
    const mc_expr x = laid_out(signal, layout);
    const mc_expr y = laid_out(map(spectrum, [](Number) { return Number(0); }), layout);
    ASSERT_EQ(mc::run(y, real ? mc::rfft(x) : mc::fft(x)), MC_OK);
    EXPECT_TRUE(matches(evaluate(x), signal));
    const Array result = evaluate(y);
    EXPECT_TRUE(agrees(result, spectrum));

    ASSERT_EQ(mc::run(x, mc::mul(x, 0)), MC_OK);
    ASSERT_EQ(mc::run(x, real ? mc::irfft(y, MC_N(shape[1])) : mc::ifft(y)), MC_OK);
    EXPECT_TRUE(agrees(evaluate(x), signal));
    EXPECT_TRUE(matches(evaluate(y), result));
  }
}

using mc::on_cuda;

class LargeFft : public mc::Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_WITHOUT_FFT();
    SKIP_UNLESS(!on_cuda(), "these sizes are for the host's ways of cutting the work");
  }
};

TEST_F(LargeFft, DownColumnsAndAtAnyAlignment) {
  for (const mc_dtype dtype : {MC_F32, MC_F64, MC_C64, MC_C128})
    check_transforms(dtype, {531, 125}, {Layout::columns, Layout::unaligned});
}

TEST_F(LargeFft, AlongAMiddleAxis) {
  const Array signal = noise(MC_C64, {3, 171, 128}, 1);
  const Array expected = reshape(spectrum_of(reshape(signal, {513, 128})), signal.shape);
  EXPECT_TRUE(agrees(evaluate(mc::fft(tensor(permute(signal, {0, 2, 1})), MC_AXIS(1))),
                     permute(expected, {0, 2, 1})));
}

TEST_F(LargeFft, OfOneLongComplexSignal) {
  check_transforms(MC_C64, {1, 1 << 16}, {Layout::rows, Layout::unaligned});
  check_transforms(MC_C128, {1, 33075}, {Layout::rows, Layout::reversed});
}

// Half of the length is even, then odd, and then the length itself is odd.
TEST_F(LargeFft, OfOneLongRealSignal) {
  check_transforms(MC_F32, {1, 1 << 17}, {Layout::rows, Layout::unaligned});
  check_transforms(MC_F64, {1, 66150}, {Layout::rows, Layout::reversed});
  check_transforms(MC_F64, {1, 66825}, {Layout::rows});
}

TEST_F(LargeFft, OfSeveralLongSignals) {
  check_transforms(MC_C128, {3, 1 << 15}, {Layout::rows, Layout::columns});
  check_transforms(MC_F64, {2, 1 << 16}, {Layout::rows, Layout::columns});
}

TEST_F(LargeFft, GivesTheSameBitsOnAnyNumberOfThreads) {
  const mc_expr x = tensor(noise(MC_F64, {2, 1 << 16}, 1));
  for (const mc_expr e : {mc::rfft(x), mc::fft(mc::reshape(x, {256, 512}), MC_AXIS(0))}) {
    const Array alone = evaluate_on(mc_host_threads(1), e);
    for (const int threads : {2, 3, 7})
      EXPECT_TRUE(matches(evaluate_on(mc_host_threads(threads), e), alone));
  }
}

// The stages run block by block, and each thread needs its own space for the transforms.
TEST_F(LargeFft, ChainsLongRows) {
  const mc_expr x =
      mc::eval(mc::cast(mc::random(MC_F64, {32, 1 << 15}, {MC_NORMAL, MC_SEED(1)}), MC_C128));
  const mc_expr error = mc::sub(mc::ifft(mc::mul(mc::fft(x), 2)), mc::mul(x, 2));
  EXPECT_LT(evaluate(mc::max(mc::abs(error))).values.at(0).real(), 1e-14L);
}

}  // namespace
}  // namespace reference

// What shares a kernel, and what is stored.

#include "support/child.h"
#include "support/harness.h"

namespace matc_test {
namespace {

using Fusion = Behaviour;

TEST_F(Fusion, BlackScholesIsOneKernelThatLoadsEachInputOnce) {
  const auto input = [] { return blank(MC_F32, {1 << 23}); };
  const Expr S = input(), K = input(), V = input(), r = input(), T = input();
  const Expr spread = V * sqrt(T), d1 = (log(S / K) + (r + 0.5 * V * V) * T) / spread;
  const std::string text = explain(S * normcdf(d1) - K * exp(-r * T) * normcdf(d1 - spread));
  EXPECT_TRUE(contains(text, "1 stage on"));
  EXPECT_EQ(occurrences(text, "reads tensor"), 5U);
  EXPECT_EQ(occurrences(text, on_cuda() ? "[way] = *(" : " = LOAD("), 5U);
}

TEST_F(Fusion, ACostlyOperandIsStoredOnlyIfBroadcastingMultipliesItsCost) {
  const Expr matrix = blank(MC_F32, {1000, 1000}), row = blank(MC_F32, {1000});
  EXPECT_TRUE(contains(explain(matrix * tanh(row)), "2 stages"));
  EXPECT_TRUE(contains(explain(matrix * tanh(row)), "with 4000 bytes"));
  EXPECT_TRUE(contains(explain(matrix * (row + 1)), "1 stage on"));
  EXPECT_TRUE(contains(explain(index(matrix, 0, 0) * tanh(row)), "1 stage on"));
}

TEST_F(Fusion, ASmallBroadcastRangeIsNotWorthALaunch) {
  const Expr ramp = eye(MC_F32, {100, 100}) * linspace(MC_F32, 0, 99, 100);
  EXPECT_TRUE(contains(explain(ramp), "1 stage on"));
}

TEST_F(Fusion, ARowIsReducedAndUsedInOneKernel) {
  const Expr x = blank(MC_F32, {512, 1000});
  const Expr weights = exp(x - max(x, {MC_AXIS(1), MC_KEEPDIMS}));
  const std::string text = explain(weights / sum(weights, {MC_AXIS(1), MC_KEEPDIMS}));
  EXPECT_TRUE(contains(text, "1 stage on"));
  EXPECT_TRUE(contains(text, "with 0 bytes"));
}

TEST_F(Fusion, ALibraryReadsViewsAndWritesItsDestination) {
  const Expr a = blank(MC_F32, {40, 30}), c = blank(MC_F32, {50, 50}), z = blank(MC_C64, {8, 64});
  for (const Expr statement : {assign(slice(c, {10, 10}, {40, 40}), matmul(transpose(a), a)),
                               assign(blank(MC_C64, {8, 64}), fft(z))}) {
    EXPECT_TRUE(contains(explain(statement), "1 stage on"));
    EXPECT_TRUE(contains(explain(statement), "with 0 bytes"));
  }
}

TEST_F(Fusion, FiftyLazyStencilStepsStayLinear) {
  Expr smooth = counting(MC_F64, {300});
  for (int step = 0; step < 50; step++)
    smooth = (slice(smooth, {0}, {-2}) + slice(smooth, {2}, {MC_END})) * 0.5;
  const Meter meter;
  const Values got = values(smooth);
  EXPECT_LE(meter().kernels, 50U);
  EXPECT_TRUE(same_values(got, values(arange(MC_F64, 50, 250, 1))));
}

TEST_F(Fusion, DrawsOfOddLengthsAndMixedWidthsNeverShareWords) {
  mc_seed(11);
  const Values first = values(random(MC_F32, {5})), second = values(random(MC_F32, {4}));
  const Values wide = values(random(MC_F64, {4})), after = values(random(MC_F32, {4}));
  // An f64 draw starts at the next unused even counter, and takes two at a time.
  const Expr narrow_stream = random(MC_F32, {5 << 18}, MC_SEED(11)),
             wide_stream = random(MC_F64, {2 << 18}, MC_SEED(11));
  EXPECT_TRUE(same_values(first, values(slice(narrow_stream, {0}, {5}))));
  EXPECT_TRUE(same_values(second, values(slice(narrow_stream, {8}, {12}))));
  EXPECT_TRUE(same_values(wide, values(slice(wide_stream, {1 << 18}, {(1 << 18) + 4}))));
  EXPECT_TRUE(same_values(after, values(slice(narrow_stream, {4 << 18}, {(4 << 18) + 4}))));
}

TEST_F(Fusion, AReshapeThatCutsLoopsEvenlyDividesNothing) {
  const Expr turned = transpose(counting(MC_I32, {6, 10})), flat = reshape(turned, {-1});
  Values expected;
  for (int i = 0; i < 60; i++) expected.push_back(i % 6 * 10 + i / 6);  // NOLINT(*integer-division)
  for (const Expr e :
       {flat, reshape(turned, {2, 30}), reshape(turned, {20, 3}), reshape(turned, {5, 4, 3})}) {
    EXPECT_FALSE(contains(explain(e), "rem_i64"));
    EXPECT_TRUE(same_values(values(e), expected));
  }
  EXPECT_TRUE(same_values(values(reshape(turned, {4, 15})), expected));

  const Expr target = blank(MC_I32, {6, 10});
  const Expr scatter = assign(reshape(transpose(target), {-1}), eval(flat));
  EXPECT_FALSE(contains(explain(scatter), "rem_i64"));
  run_all({scatter});
  EXPECT_TRUE(same_values(values(target), values(counting(MC_I32, {60}))));

  EXPECT_FALSE(contains(explain(argmin(abs(flat - 23))), "rem_i64"));
  EXPECT_VALUES(argmin(abs(flat - 23)), 20);
}

}  // namespace
}  // namespace matc_test

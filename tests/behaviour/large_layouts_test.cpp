// The host's loop shapes for large or awkward data: tiles, streaming stores, packed operands, kept
// rows and chains of blocks. Each test also checks that its shape was the one used.

#include <cmath>

#include "behaviour/holds.h"

namespace matc_test {
namespace {

class LargeLayouts : public Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(!on_cuda(), "these loop shapes are the host's");
  }
};

TEST_F(LargeLayouts, TilesCoverOddSizesInEveryElementWidth) {
  for (const mc_dtype dtype : {MC_I16, MC_F32, MC_F64, MC_C64, MC_C128}) {
    for (const List &shape : {List{17, 19}, List{67, 258}, List{131, 65}}) {
      const Expr source = transpose(counting(dtype, shape)), t = blank(dtype, shape_of(source));
      const int64_t rows = size(t, 0);
      EXPECT_TRUE(contains(explain(assign(t, source + 1)), "transpose("));
      run(t, source + 1);
      EXPECT_TRUE(holds<Complex>(t, [&](int64_t row, int64_t column) {
        return static_cast<double>(column * rows + row + 1);
      }));
    }
  }
}

TEST_F(LargeLayouts, TilesOfBytes) {
  const Expr source = transpose(eval(cast(counting(MC_I32, {1100, 83}) % 251, MC_U8)));
  EXPECT_TRUE(contains(explain(source + 1), "transpose("));
  EXPECT_TRUE(holds<int32_t>(
      eval(source + 1), [](int64_t row, int64_t column) { return (column * 83 + row) % 251 + 1; }));
}

TEST_F(LargeLayouts, StreamedTilesCoverRowsOfEveryAlignment) {
  const Expr source = transpose(counting(MC_I32, {2051, 2050}));
  EXPECT_TRUE(contains(explain(source + 1), "STREAM("));
  EXPECT_TRUE(holds<int32_t>(eval(source + 1),
                             [](int64_t row, int64_t column) { return column * 2050 + row + 1; }));
}

Expr costly(Expr x) { return log(x + 2) * exp(x / 1000.0) + sqrt(x) * cos(x); }
double costly(double x) {
  return std::log(x + 2) * std::exp(x / 1000) + std::sqrt(x) * std::cos(x);
}

TEST_F(LargeLayouts, PhasesCoverEveryTailInPlaceOrNot) {
  for (const int64_t length : {2, 7, 8, 9, 63, 64, 65, 130, 4096 + 3}) {
    const Expr x = counting(MC_F64, {length});
    const auto expected = [](int64_t, int64_t i) { return costly(static_cast<double>(i)); };
    EXPECT_TRUE(contains(explain(costly(x)), "slots"));
    EXPECT_TRUE(holds<double>(eval(costly(x)), expected, 1e-11)) << length;
    run(x, costly(x));
    EXPECT_TRUE(holds<double>(x, expected, 1e-11)) << length;
  }
}

TEST_F(LargeLayouts, PhasesFeedAReduction) {
  const Expr total = sum(costly(counting(MC_F64, {3, 301})), 1);
  EXPECT_TRUE(contains(explain(total), "slots"));
  EXPECT_TRUE(holds<double>(
      eval(total),
      [](int64_t, int64_t row) {
        double expected = 0;
        for (int64_t i = 0; i < 301; i++) expected += costly(static_cast<double>(row * 301 + i));
        return expected;
      },
      1e-9));
}

TEST_F(LargeLayouts, WaysThatLieApartTakeEachTermOnce) {
  const int64_t rows = 130, length = 8192 + 77;
  const Expr x = counting(MC_I64, {rows, length});
  EXPECT_TRUE(contains(explain(sum(x, 1)), "(u64)at / "));
  EXPECT_TRUE(holds<int64_t>(eval(sum(x, 1)), [&](int64_t, int64_t row) {
    return row * length * length + length * (length - 1) / 2;
  }));
  const Expr target = reshape(arange(MC_I64, 0, rows * (length + 64), length + 64), {rows, 1});
  EXPECT_TRUE(holds<int64_t>(eval(argmin(abs(x - target), 1)),
                             [](int64_t, int64_t row) { return 64 * row; }));
}

TEST_F(LargeLayouts, ShortRowsAreSweptSideBySide) {
  const Expr x = counting(MC_I32, {1001, 11});
  const Expr lifted = x - min(x, {MC_AXIS(1), MC_KEEPDIMS}),
             flipped = max(lifted, {MC_AXIS(1), MC_KEEPDIMS}) - lifted;
  EXPECT_TRUE(contains(explain(flipped), "GATHER"));
  EXPECT_TRUE(holds<int32_t>(eval(flipped), [](int64_t, int64_t column) { return 10 - column; }));
}

TEST_F(LargeLayouts, ATiledUpdateInPlaceTouchesEachElementOnce) {
  const Expr t = counting(MC_F32, {70, 259});
  run_all({add_assign(t, transpose(counting(MC_F32, {259, 70})))});
  EXPECT_TRUE(holds<double>(
      t, [](int64_t row, int64_t column) { return row * 259 + column + column * 70 + row; }));
}

TEST_F(LargeLayouts, StreamingStoresKeepInsideRowsOfAnyAlignment) {
  const Expr t = eval(full(MC_I32, {1030, 4103}, -1));
  const Expr inside = slice_axis(t, 1, 1, -1), source = counting(MC_I32, {1030, 4101});
  EXPECT_TRUE(contains(explain(assign(inside, source * 2)), "STREAM("));
  run(inside, source * 2);
  EXPECT_TRUE(holds<int32_t>(t, [](int64_t row, int64_t column) {
    return column == 0 || column == 4102 ? -1 : 2 * (row * 4101 + column - 1);
  }));
}

TEST_F(LargeLayouts, SmallStridesAndShortRowsAreWrittenIntoLongRuns) {
  const int64_t rows = (1 << 18) + 3;
  const Expr odd = slice_axis(counting(MC_I32, {2 * rows}), 0, 1, MC_END, MC_STEP(2));
  EXPECT_TRUE(contains(explain(odd + 1), "LOAD_EVERY_OTHER"));
  EXPECT_TRUE(holds<int32_t>(eval(odd + 1), [](int64_t, int64_t i) { return 2 * i + 2; }));
  const Expr triples = counting(MC_I32, {rows, 3}),
             shifted = triples - min(triples, {MC_AXIS(1), MC_KEEPDIMS});
  EXPECT_TRUE(contains(explain(shifted), "unroll"));
  EXPECT_TRUE(holds<int32_t>(eval(shifted), [](int64_t, int64_t column) { return column; }));
}

TEST_F(LargeLayouts, DividingByAScalarGivesTheQuotientsBits) {
  const std::vector<float> dividends = {1, -3, 1e-38F, 1e-45F, 3e38F, 0.1F, -0.0F, 7, 9};
  const Expr a = wrap(dividends.data(), MC_F32, {9});
  for (const float divisor :
       {2.0F, -4.0F, 3.0F, 0x1p-126F, 0x1p-127F, 0x1p126F, 0x1p127F, 0x1p-149F, INFINITY}) {
    Values expected;
    for (const float dividend : dividends) expected.push_back(dividend / divisor);
    EXPECT_TRUE(same_values(values(a / divisor), expected)) << divisor;
  }
}

TEST_F(LargeLayouts, ASmallOperandThatIsReadManyTimesIsPacked) {
  const Expr points = counting(MC_I32, {50, 1, 13}), centres = counting(MC_I32, {37, 13});
  const Expr distances = sum((points - centres) * (points - centres), 2);
  EXPECT_TRUE(contains(explain(distances), "packing"));
  EXPECT_TRUE(holds<int64_t>(eval(distances), [](int64_t point, int64_t centre) {
    return (point - centre) * (point - centre) * 13 * 13 * 13;
  }));
}

TEST_F(LargeLayouts, AReductionOfAReductionRunsBlockByBlock) {
  for (const int64_t terms : {5, 37}) {
    // Point p lies 1 from centre p % 261 along every axis, and further from all others.
    const int64_t count = 1200, kinds = 261;
    const Expr axes = arange(MC_F32, 0, terms, 1);
    const Expr points = eval(counting(MC_F32, {count, 1, 1}) % kinds * 3 + 1 + axes),
               centres = eval(counting(MC_F32, {kinds, 1}) * 3 + axes);
    const Expr distances = sum((points - centres) * (points - centres), 2);
    EXPECT_TRUE(contains(explain(argmin(distances, 1)), "blocks"));
    EXPECT_TRUE(contains(explain(argmin(distances, 1)), "packing"));
    const Meter meter;
    const Expr nearest = eval(mc_host_threads(3), argmin(distances, 1));
    EXPECT_LT(meter().temporary_bytes, static_cast<uint64_t>(count * kinds * 4 / 2));
    EXPECT_TRUE(holds<int64_t>(nearest, [&](int64_t, int64_t point) { return point % kinds; }));
    EXPECT_TRUE(
        holds<double>(eval(min(distances, {MC_AXIS(1)})), [&](int64_t, int64_t) { return terms; }));
  }
}

TEST_F(LargeLayouts, SoftmaxKeepsItsExponentialsBetweenSweeps) {
  const Expr x = eval(counting(MC_F64, {33, 1001}) / 100.0);
  const Expr weights = exp(x - max(x, {MC_AXIS(1), MC_KEEPDIMS}));
  const Expr softmax = weights / sum(weights, {MC_AXIS(1), MC_KEEPDIMS});
  EXPECT_TRUE(contains(explain(softmax), "STORE(&row"));
  const double total = std::expm1(-10.01) / std::expm1(-0.01);
  EXPECT_TRUE(holds<double>(
      eval(softmax),
      [&](int64_t, int64_t column) {
        return std::exp(static_cast<double>(column - 1000) / 100) / total;
      },
      1e-13));
}

// The spectrum that delays a signal of 512 by one sample, as far as a half spectrum goes or in
// full.
Expr delay(int64_t terms) {
  return eval(exp(arange(MC_F64, 0, terms, 1) * Complex(0, -2 * M_PI / 512)));
}

double delayed_count(int64_t row, int64_t column) {
  return static_cast<double>(row * 512 + (column + 511) % 512);
}

TEST_F(LargeLayouts, AFilterRunsBlockByBlockEvenInPlace) {
  SKIP_WITHOUT_FFT();
  const Expr a = counting(MC_C128, {510, 512});
  const Expr filter = assign(a, ifft(fft(a) * delay(512)));
  EXPECT_TRUE(contains(explain(filter), "blocks"));
  const Meter meter;
  run_all(mc_host_threads(3), {filter});
  EXPECT_LT(meter().temporary_bytes, 510U * 512 * 16 / 4);
  EXPECT_TRUE(holds<Complex>(a, delayed_count, 1e-8));
}

TEST_F(LargeLayouts, GeneratorsInAChainKnowTheirRow) {
  SKIP_WITHOUT_FFT();
  const Expr signal = reshape(arange(MC_F64, 0, 600 * 512, 1), {600, 512});
  const Expr filtered = irfft(rfft(signal) * delay(257));
  EXPECT_TRUE(contains(explain(filtered), "blocks"));
  EXPECT_TRUE(holds<double>(eval(filtered), delayed_count, 1e-8));
}

TEST_F(LargeLayouts, AChainNeverOverwritesRowsThatAnotherBlockReads) {
  SKIP_WITHOUT_FFT();
  const Expr a = counting(MC_C128, {512, 512});
  run(a, ifft(fft(slice_axis(a, 0, -1, MC_END, MC_STEP(-1))) * delay(512)));
  EXPECT_TRUE(holds<Complex>(
      a, [](int64_t row, int64_t column) { return delayed_count(511 - row, column); }, 1e-8));
}

}  // namespace
}  // namespace matc_test

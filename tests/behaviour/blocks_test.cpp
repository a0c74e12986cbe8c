// mc_block against plain loops.

#include <functional>

#include "support/harness.h"

namespace matc_test {
namespace {

using Blocks = Behaviour;

const int64_t far = int64_t{1} << 32;
const std::vector<std::pair<int64_t, int64_t>> positions = {{2, 3},
                                                            {0, 0},
                                                            {-2, -5},
                                                            {7, 41},
                                                            {-3, 60},
                                                            {10, -36},
                                                            {3, 74},
                                                            {3, 75},
                                                            {11, 0},
                                                            {-5, 0},
                                                            {0, -37},
                                                            {far, 0},
                                                            {0, far + 1},
                                                            {-far, -far},
                                                            {INT64_MAX, 0},
                                                            {0, INT64_MAX},
                                                            {INT64_MIN, 0},
                                                            {0, INT64_MIN},
                                                            {1, INT64_MAX - 9},
                                                            {INT64_MAX - 2, 1}};

// Part of a larger tensor, whose other elements are guards. No element is zero.
struct Surface {
  static constexpr int64_t height = 11, width = 75, pitch = 83, top = 2, left = 3, rows = 15;
  Values all;
  Expr whole, view;

  explicit Surface(mc_dtype dtype, int period = 1 << 20) : all(rows * pitch) {
    for (size_t i = 0; i < all.size(); i++) all[i] = 1 + static_cast<int>(i) % period;
    whole = blank(dtype, {rows, pitch});
    write(whole, all);
    view = slice(whole, {top, left}, {top + height, left + width});
  }
  // Null outside.
  double *find(int64_t y, int64_t x, int64_t row, int64_t column) {
    if (y < -row || y >= height - row || x < -column || x >= width - column) return nullptr;
    return &all[static_cast<size_t>((top + y + row) * pitch + left + x + column)];
  }
  double at(int64_t y, int64_t x, int64_t row, int64_t column) {
    const double *element = find(y, x, row, column);
    return element ? *element : 0;
  }
};

Values table(int64_t rows, int64_t columns, const std::function<double(int64_t, int64_t)> &at) {
  Values result;
  for (int64_t i = 0; i < rows * columns; i++) result.push_back(at(i / columns, i % columns));
  return result;
}

Values block_of(Surface &surface, int64_t y, int64_t x, int64_t h, int64_t w) {
  return table(h, w, [&](int64_t i, int64_t j) { return surface.at(y, x, i, j); });
}

// Calls `body` at each position, and checks that only the first call compiles.
void at_each_position(const std::function<void(int64_t, int64_t)> &body) {
  uint64_t compilations = 0;
  for (const auto &position : positions) {
    SCOPED_TRACE(testing::PrintToString(position));
    const Scope scope;
    body(position.first, position.second);
    if (&position == positions.data()) compilations = mc_stats().compilations;
  }
  EXPECT_EQ(mc_stats().compilations, compilations);
}

TEST_F(Blocks, ReadsOutsideGiveZero) {
  for (const mc_dtype dtype : {MC_F32, MC_U8}) {
    Surface surface(dtype, 251);
    at_each_position([&](int64_t y, int64_t x) {
      EXPECT_TRUE(same_values(values(mc_block(surface.view, MC_AT(y, x), MC_SHAPE(5, 37))),
                              block_of(surface, y, x, 5, 37)));
    });
  }
}

TEST_F(Blocks, OneMayBeLargerThanItsSurface) {
  Surface surface(MC_F32);
  EXPECT_TRUE(same_values(values(mc_block(surface.view, MC_AT(-3, -4100), MC_SHAPE(17, 9001))),
                          block_of(surface, -3, -4100, 17, 9001)));
}

TEST_F(Blocks, WritesOutsideAreDropped) {
  Surface surface(MC_F32);
  const Expr source = blank(MC_F32, {5, 37});
  double next = 0;
  at_each_position([&](int64_t y, int64_t x) {
    write(source, table(5, 37, [&](int64_t i, int64_t j) {
            if (double *element = surface.find(y, x, i, j)) *element = next - 1;
            return --next;
          }));
    EXPECT_EQ(run(mc_block(surface.view, MC_AT(y, x), MC_SHAPE(5, 37)), source), MC_OK);
    EXPECT_TRUE(same_values(contents(surface.whole), surface.all));
  });
}

TEST_F(Blocks, AConditionAndTheEdgesBothGuardAWrite) {
  Surface surface(MC_F32);
  const Expr keep = blank(MC_BOOL, {5, 37});
  const auto holds = [](int64_t i, int64_t j) { return i % 2 == 0 || j % 3 == 0; };
  write(keep, table(5, 37, holds));
  double next = 0;
  at_each_position([&](int64_t y, int64_t x) {
    next--;
    for (int64_t i = 0; i < int64_t{5} * 37; i++) {
      double *element = surface.find(y, x, i / 37, i % 37);
      if (element && holds(i / 37, i % 37)) *element = next;
    }
    run_all({if_then(keep, assign(mc_block(surface.view, MC_AT(y, x), MC_SHAPE(5, 37)), next))});
    EXPECT_TRUE(same_values(contents(surface.whole), surface.all));
  });
}

TEST_F(Blocks, OverlappingBlocksOfComplexNumbersAreCopiedAsIfReadFirst) {
  std::vector<Complex> want(size_t{6} * 21);
  for (size_t i = 0; i < want.size(); i++) want[i] = Complex(1, -2) * static_cast<double>(i + 1);
  const std::vector<Complex> before = want;
  const Expr surface = blank(MC_C64, {6, 21});
  write(surface, before);
  run(mc_block(surface, MC_AT(1, 3), MC_SHAPE(6, 20)),
      mc_block(surface, MC_AT(0, -1), MC_SHAPE(6, 20)));
  for (size_t y = 1; y < 6; y++) {
    for (size_t x = 3; x < 21; x++) want[y * 21 + x] = x == 3 ? 0 : before[(y - 1) * 21 + x - 4];
  }
  EXPECT_TRUE(same_complex(read<Complex>(surface), want));
}

TEST_F(Blocks, SeveralLieSideBySideAndEachCanBeTransposed) {
  Surface surface(MC_F32);
  at_each_position([&](int64_t y, int64_t x) {
    const Expr blocks = mc_block(surface.view, MC_AT(y, x), MC_SHAPE(9, 10), MC_COUNT(3));
    const Expr turned =
        mc_block(surface.view, MC_AT(y, x), MC_SHAPE(9, 10), MC_TRANSPOSED, MC_COUNT(3));
    EXPECT_EQ(shape_of(blocks), List({3, 9, 10}));
    EXPECT_EQ(shape_of(turned), List({3, 10, 9}));
    EXPECT_TRUE(same_values(values(blocks), table(27, 10, [&](int64_t i, int64_t j) {
                              return surface.at(y, x, i % 9, i / 9 * 10 + j);
                            })));
    EXPECT_TRUE(same_values(values(turned), table(30, 9, [&](int64_t i, int64_t j) {
                              return surface.at(y, x, j, i);
                            })));
  });
}

TEST_F(Blocks, TheHostCopiesALargeOneBeforeItTransposesIt) {
  Surface surface(MC_F32);
  const Expr turned = mc_block(surface.view, MC_AT(-30, -2), MC_SHAPE(70, 90), MC_TRANSPOSED);
  const Meter meter;
  EXPECT_TRUE(same_values(values(turned), table(90, 70, [&](int64_t i, int64_t j) {
                            return surface.at(-30, -2, j, i);
                          })));
  EXPECT_EQ(meter().kernels, on_cuda() ? 1U : 2U);
}

TEST_F(Blocks, TransposedOnesCanBeWritten) {
  Surface surface(MC_F32);
  const Expr source = blank(MC_F32, {2, 10, 9});
  write(source, table(20, 9, [&](int64_t i, int64_t j) {
          const auto value = static_cast<double>(-1 - i * 9 - j);
          if (double *element = surface.find(4, 60, j, i)) *element = value;
          return value;
        }));
  run(mc_block(surface.view, MC_AT(4, 60), MC_SHAPE(9, 10), MC_COUNT(2), MC_TRANSPOSED), source);
  EXPECT_TRUE(same_values(contents(surface.whole), surface.all));
}

// Every pattern of the high bits is there, so NaNs that arithmetic would change are too.
template <class Bits>
void check_packing(mc_dtype dtype, bool transposed) {
  const int64_t height = 11, width = 75, group = 4 / sizeof(Bits);
  std::vector<Bits> bits(height * width);
  for (size_t i = 0; i < bits.size(); i++) bits[i] = static_cast<Bits>(0x7c01 + i * 79);
  const Expr surface = wrap(static_cast<void *>(bits.data()), dtype, {height, width});
  const int64_t h = 7, w = 19, rows = transposed ? w : h, columns = transposed ? h : w;
  for (const int64_t y : {0, -3, 6}) {
    const int64_t x = y * 10, packed_rows = (rows + group - 1) / group;
    const Expr packed = mc_block(surface, MC_AT(y, x), MC_SHAPE(h, w), MC_VNNI,
                                 transposed ? MC_TRANSPOSED : MC_NO_OPTION);
    EXPECT_EQ(dtype_of(packed), MC_U32);
    EXPECT_EQ(shape_of(packed), List({packed_rows, columns}));
    const auto word_at = [&](int64_t i, int64_t j) {
      uint32_t word = 0;
      for (int64_t k = 0; k < group && i * group + k < rows; k++) {
        const int64_t row = y + (transposed ? j : i * group + k);
        const int64_t column = x + (transposed ? i * group + k : j);
        if (row < 0 || row >= height || column < 0 || column >= width) continue;
        word |= uint32_t{bits[static_cast<size_t>(row * width + column)]} << (32 / group * k);
      }
      return word;
    };
    EXPECT_TRUE(same_values(values(packed), table(packed_rows, columns, word_at))) << y;
  }
}

TEST_F(Blocks, VnniPacksAdjacentRowsLowBitsFirst) {
  check_packing<uint16_t>(MC_F16, false);
  check_packing<uint16_t>(MC_BF16, true);
  check_packing<uint8_t>(MC_I8, false);
}

TEST_F(Blocks, OneOfAnExpressionCanBeReduced) {
  Surface surface(MC_F32);
  at_each_position([&](int64_t y, int64_t x) {
    Values want(5);
    for (int64_t i = 0; i < int64_t{5} * 37; i++) {
      const double *element = surface.find(y, x, i / 37, i % 37);
      if (element) want[static_cast<size_t>(i / 37)] += *element + 1;
    }
    const Expr block = mc_block(surface.view + 1, MC_AT(y, x), MC_SHAPE(5, 37));
    EXPECT_TRUE(same_values(values(sum(block, 1)), want));
  });
}

TEST_F(Blocks, LongRowsAreReducedAndSweptAgain) {
  Surface surface(MC_F32);
  const int64_t h = 3, w = 1100, x = -1001;
  const Expr block = mc_block(surface.view, MC_AT(9, x), MC_SHAPE(h, w));
  const Expr last = cast(argmax(block, {MC_AXIS(1), MC_KEEPDIMS}), MC_F32);
  const auto want = [&](int64_t i, int64_t j) {
    return surface.at(9, x, i, j) - static_cast<double>(i < 2 ? Surface::width - 1 - x : 0);
  };
  EXPECT_TRUE(same_values(values(block - last), table(h, w, want)));
}

TEST_F(Blocks, PositionsMayBeTensorsAndSurfacesStacks) {
  Surface surface(MC_F32);
  const Expr y = tensor(MC_I32, {2, 1}, {-1, 8}), x = tensor(MC_U64, {3}, {0, 70, UINT64_MAX});
  const Expr blocks = mc_block_at(clone(surface.view, {2, MC_KEEP, MC_KEEP}), y, x, MC_SHAPE(4, 9));
  EXPECT_EQ(shape_of(blocks), List({2, 2, 3, 4, 9}));
  Values want;
  for (const int64_t top : {-1, 8, -1, 8}) {
    for (const int64_t left : {int64_t{0}, int64_t{70}, INT64_MAX}) {
      const Values one = block_of(surface, top, left, 4, 9);
      want.insert(want.end(), one.begin(), one.end());
    }
  }
  EXPECT_TRUE(same_values(values(blocks), want));
  EXPECT_TRUE(
      rejected(assign(mc_block_at(surface.view, y, x, MC_SHAPE(4, 9)), 0), MC_ERROR_DESTINATION));
}

TEST_F(Blocks, APlanMovesThemWithoutCompiling) {
  Surface from(MC_F32), to(MC_F32, 7);
  const mc_expr top = mc_parameter(MC_I64), left = mc_parameter(MC_I64);
  const mc_tensor source = mc_placeholder(MC_F32, MC_SHAPE(Surface::height, Surface::width),
                                          MC_STRIDES(Surface::pitch, 1), MC_ALIGN(4));
  mc_plan *plan = mc_plan_create(
      executor(), mc_assign(mc_block_at(to.view, top, left, MC_SHAPE(5, 37), MC_STREAMING),
                            mc_block_at(source, 1, left, MC_SHAPE(5, 37), MC_CACHED)));
  mc_plan_bind(plan, source, from.view);
  const Meter meter;
  at_each_position([&](int64_t y, int64_t x) {
    mc_plan_set(plan, top, y);
    mc_plan_set(plan, left, x);
    EXPECT_EQ(mc_plan_run(plan), MC_OK);
    for (int64_t i = 0; i < int64_t{5} * 37; i++) {
      if (double *element = to.find(y, x, i / 37, i % 37)) *element = from.at(1, x, i / 37, i % 37);
    }
    EXPECT_TRUE(same_values(contents(to.whole), to.all));
  });
  EXPECT_EQ(meter().compilations, 0U);
  mc_plan_free(plan);
  mc_free(top, left, source);
}

// The host cuts a row wherever one of these comparisons changes its answer, or a product wraps.
TEST_F(Blocks, IndicesThatMoveInStepsMatchAPlainLoop) {
  const int64_t n = 100;
  const Expr source = counting(MC_F32, {n});
  for (const int64_t step : {int64_t{1}, int64_t{-1}, int64_t{0}, int64_t{3}, INT64_MAX / 5}) {
    for (const int64_t first : {int64_t{-20}, int64_t{110}, INT64_MAX - 30}) {
      const Expr i = arange(MC_I64, 0, 150, 1) * step + first;
      const Expr near = minimum(maximum(i, 4), 90);
      const Expr index = where((i > 50) & (60 >= i), -near, where(i <= 9, near - 3, near));
      const auto want = [&](int64_t /*row*/, int64_t k) {
        const auto at = static_cast<int64_t>(
            static_cast<uint64_t>(k) * static_cast<uint64_t>(step) + static_cast<uint64_t>(first));
        const int64_t clamped = std::min<int64_t>(std::max<int64_t>(at, 4), 90);
        return static_cast<double>(at > 50 && at <= 60 ? n - clamped : clamped - (at <= 9 ? 3 : 0));
      };
      EXPECT_TRUE(same_values(values(mc_take(source, index)), table(1, 150, want)))
          << step << " from " << first;
    }
  }
}

TEST_F(Blocks, IndicesThatOnlyLookConsecutiveAreGathered) {
  Values order;
  for (int i = 0; i < 64; i++) order.push_back(i < 16 ? i : i < 32 ? 7 : i);
  std::swap(order[33], order[34]);
  order[29] = 8;
  const Expr index = blank(MC_I64, {64});
  write(index, order);
  EXPECT_TRUE(same_values(values(mc_take(counting(MC_F32, {64}), index)), order));
}

TEST_F(Blocks, EmptyOnesAndEmptySurfacesWork) {
  const Expr none = blank(MC_F32, {0, 4}), some = blank(MC_U8, {4, 4});
  EXPECT_VALUES(mc_block(none, MC_AT(0, 0), MC_SHAPE(2, 2)), 0, 0, 0, 0);
  EXPECT_EQ(run(mc_block(none, MC_AT(0, 0), MC_SHAPE(2, 2)), 1), MC_OK);
  EXPECT_EQ(shape_of(eval(mc_block(some, MC_AT(0, 0), MC_SHAPE(0, 3), MC_VNNI))), List({0, 3}));
  EXPECT_EQ(run(mc_block(some, MC_AT(0, 0), MC_SHAPE(2, 3), MC_COUNT(0)), 1), MC_OK);
}

TEST_F(Blocks, BadArgumentsAreNamed) {
  const Expr s = blank(MC_F32, {4, 4}), bytes = blank(MC_U8, {4, 4});
  const mc_shape at = MC_AT(0, 0), two = MC_SHAPE(2, 2);
  EXPECT_TRUE(rejected(mc_block(blank(MC_F32, {4}), at, two), MC_ERROR_SHAPE, "at least 2 axes"));
  EXPECT_TRUE(rejected(mc_block(s, MC_AT(0), two), MC_ERROR_INDEX, "MC_AT(y, x)"));
  EXPECT_TRUE(rejected(mc_block(s, at, MC_SHAPE(2)), MC_ERROR_SHAPE, "MC_SHAPE(h, w)"));
  EXPECT_TRUE(rejected(mc_block(s, at, MC_SHAPE(2, -2)), MC_ERROR_SHAPE));
  EXPECT_TRUE(rejected(mc_block(s, at, two, MC_COUNT(-1)), MC_ERROR_VALUE, "negative"));
  EXPECT_TRUE(rejected(mc_block(s, at, MC_SHAPE(0, 4), MC_COUNT(INT64_MAX)), MC_ERROR_LIMIT));
  EXPECT_TRUE(rejected(mc_block(s, at, two, MC_VNNI), MC_ERROR_DTYPE, "8- or 16-bit"));
  EXPECT_TRUE(rejected(mc_block_at(s, 0.5, 0, two), MC_ERROR_DTYPE, "integer"));
  EXPECT_TRUE(rejected(mc_block_at(s, blank(MC_I32, {2}), blank(MC_I32, {3}), two), MC_ERROR_SHAPE,
                       "broadcast"));
  EXPECT_TRUE(rejected(assign(mc_block(bytes, at, two, MC_VNNI), 0), MC_ERROR_DESTINATION));
}

}  // namespace
}  // namespace matc_test

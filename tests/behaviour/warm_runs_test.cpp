// What a warm run skips: a formula's builders, the shared cache of plans and the storage's lock.
// Each test repeats one site while something changes that the shortcut must notice.
#include <atomic>
#include <cmath>
#include <functional>
#include <thread>

#include "support/harness.h"

namespace matc_test {
namespace {

using WarmRuns = Behaviour;

// A formula, and the calls that it stands for.
struct Twins {
  std::string text;
  std::function<Expr(Expr, Expr, Expr)> calls;
};
#define TWINS(text, built)                                                                \
  Twins {                                                                                 \
#text, []([[maybe_unused]] Expr a, Expr b, [[maybe_unused]] Expr c) { return built; } \
  }

// The same error, or the same dtype, shape and kernels. Values are compared only where that costs
// no compile.
void expect_same(Expr formula, Expr calls) {
  const mc_status status = status_of(calls);
  ASSERT_EQ(status_of(formula), status);
  ASSERT_EQ(mc_check(), status);
  if (status != MC_OK) return;
  ASSERT_EQ(dtype_of(formula), dtype_of(calls));
  ASSERT_EQ(explain(formula), explain(calls));
  if (has_compiler() || on_cuda()) return;
  ASSERT_TRUE(same_complex(values<Complex>(formula), values<Complex>(calls)));
}

Expr scaled(mc_expr x, mc_expr s) { return MC(x * s + 1, x, s); }

TEST_F(WarmRuns, AnElementwiseFormulaIsOneNode) {
  const mc_expr a = eval(counting(MC_F32, {3})), b = eval(counting(MC_F32, {3}) * 4);
  for (int round = 0; round < 2; round++) {
    const uint64_t before = mc_stats().arena_nodes;
    const Expr e = MC(a * a + b / 2.0 + abs(a), a, b);
    EXPECT_EQ(mc_stats().arena_nodes - before, 3U) << "the node, and a hold on each operand";
    EXPECT_VALUES(e, 0, 4, 10);
  }
}

TEST_F(WarmRuns, AFormulaMatchesItsCallsForEveryKindOfOperand) {
  const Expr f32 = tensor(MC_F32, {2}, {1.5, -3}), i8 = tensor(MC_I8, {2}, {7, -100});
  const std::vector<Expr> firsts = {f32, i8, tensor(MC_U64, {2}, {3, UINT64_MAX}),
                                    tensor(MC_C64, {2, 1}, {Complex(1, 2), 3}), 5};
  const std::vector<Expr> scalars = {3, 2, 200, -1, 2.0, 0.5, UINT64_MAX, true, Complex(0, 2)};
  const std::vector<Twins> all = {TWINS(a * b + b, a * b + b),
                                  TWINS(a + b * b / 2, a + b * b / 2),
                                  TWINS(pow(a, b), pow(a, b)),
                                  TWINS(pow(a, b - 1) + pow(a, 2), pow(a, b - 1) + pow(a, 2)),
                                  TWINS(a < b, a < b),
                                  TWINS((a >= -b) + (b < -1), (a >= -b) + (b < -1)),
                                  TWINS(b ? a : 300, where(b, a, 300)),
                                  TWINS(a * (b > 2 ? b : 1), a * where(b > 2, b, 1)),
                                  TWINS(cast(b, MC_U8) + a * c, cast(b, MC_U8) + a * c),
                                  TWINS(isclose(a, b) || !b, isclose(a, b) || !b),
                                  TWINS(a * abs(b) - fabs(c), a * abs(b) - fabs(c))};
  for (const Twins &twins : all) {
    for (size_t i = 0; i < firsts.size(); i++) {
      for (size_t j = 0; j < scalars.size(); j++) {
        const Scope scope;
        SCOPED_TRACE(testing::Message() << twins.text << ", operand " << i << ", scalar " << j);
        // A text has room for only so many signatures, so each first operand gets its own.
        expect_same(
            formula(twins.text + std::string(i, ' '), "a, b, c", {firsts[i], scalars[j], f32}),
            twins.calls(firsts[i], scalars[j], f32));
      }
    }
  }
}

TEST_F(WarmRuns, OneSiteTakesAnyNumberOfSignatures) {
  const auto site = [](mc_expr x, mc_expr y) { return Expr(MC(x * y - x, x, y)); };
  for (int dtype = MC_BOOL; dtype <= MC_C128; dtype++) {
    const Expr x = tensor(static_cast<mc_dtype>(dtype), {2}, {1, 3});
    for (const Expr y : {x, Expr(3), Expr(0.5)}) expect_same(site(x, y), x * y - x);
  }
}

TEST_F(WarmRuns, AFormulaAndItsCallsShareKernels) {
  const mc_expr a = counting(MC_F64, {3}), b = eval(counting(MC_F64, {3}) + 1);
  const Expr out = blank(MC_F64, {3});
  run(out, Expr(a) * 0.25 - Expr(b) * 3 + b);
  const Meter meter;
  for (const double s : {0.5, 4.0}) {
    run(out, MC(a * s - b * 3 + b, a, b, s));
    EXPECT_HOLDS(out, -2, s - 4, 2 * s - 6);
  }
  EXPECT_EQ(meter().compilations, 0U);
}

TEST_F(WarmRuns, ScalarsAreReadAtEachBuild) {
  const mc_expr x = counting(MC_F32, {3});
  std::vector<Expr> built;
  for (const double dt : {1.0, 6.0, -2.0}) built.emplace_back(MC(x + dt / 2 * x, x, dt));
  EXPECT_VALUES(built[2], 0, 0, 0);
  EXPECT_VALUES(built[0], 0, 1.5, 3);
  EXPECT_VALUES(built[1] - built[0], 0, 2.5, 5);
  EXPECT_VALUES(built[1] - built[1], 0, 0, 0);
}

TEST_F(WarmRuns, ErrorsFollowASuccessAtTheSameSite) {
  const Expr bytes = tensor(MC_I8, {2}, {1, 2}), three = counting(MC_I8, {3});
  EXPECT_VALUES(scaled(bytes, Expr(3)), 4, 7);
  EXPECT_TRUE(rejected(scaled(bytes, Expr(300)), MC_ERROR_DTYPE,
                       "MC: mc_mul: the integer 300 does not fit in i8"));
  EXPECT_VALUES(scaled(bytes, bytes), 2, 5);
  EXPECT_TRUE(
      rejected(scaled(bytes, three), MC_ERROR_SHAPE, "MC: mc_mul: cannot broadcast [2] with [3]"));
  EXPECT_TRUE(rejected(scaled(bytes, assign(three, 1)), MC_ERROR_HANDLE, "a statement"));
  const Expr freed = owned::blank(MC_I8, {2});
  EXPECT_VALUES(scaled(bytes, freed), 1, 1);
  release(freed);
  EXPECT_TRUE(rejected(scaled(bytes, freed), MC_ERROR_HANDLE, "has been freed"));
}

TEST_F(WarmRuns, ShapesStridesAndAliasesMayChange) {
  const Expr m = counting(MC_F32, {2, 2}), t = counting(MC_F32, {4});
  EXPECT_VALUES(scaled(m, m), 1, 2, 5, 10);
  EXPECT_VALUES(scaled(m, transpose(m)), 1, 3, 3, 10);
  EXPECT_VALUES(scaled(index(m, 0, 1), reshape(index(m, 0, 1), {2, 1})), 5, 7, 7, 10);
  EXPECT_EQ(count(scaled(blank(MC_F32, {0, 2}), index(m, 0, 1))), 0);

  const Expr low = slice_axis(t, 0, 0, 3), high = slice_axis(t, 0, 1, 4),
             apart = blank(MC_F32, {3});
  run(apart, scaled(low, Expr(2)));
  run(high, scaled(low, Expr(2)));
  EXPECT_HOLDS(t, 0, 1, 3, 5);
  run(low, scaled(low, Expr(2)));
  EXPECT_HOLDS(t, 1, 3, 7, 5);
  EXPECT_HOLDS(apart, 1, 3, 5);
}

TEST_F(WarmRuns, AFormulaIsReadAfreshInEachStep) {
  const Expr t = tensor(MC_F32, {2}, {1, 2});
  const Expr twice = scaled(t, Expr(2)), thrice = scaled(t, Expr(3)), calls = t * 2 + 1;
  EXPECT_EQ(explain(sequence({assign(t, twice), assign(t, twice)})),
            explain(sequence({assign(t, calls), assign(t, calls)})));
  run_all({assign(t, twice), assign(t, twice)});
  EXPECT_HOLDS(t, 7, 11);
  run_all({assign(t, twice), assign(t, thrice)});
  EXPECT_HOLDS(t, 46, 70);
  run_all(
      {ifelse(scaled(t, Expr(-1)) < -50, assign(t, twice), assign(t, scaled(thrice, Expr(2))))});
  EXPECT_HOLDS(t, 279, 141);
}

TEST_F(WarmRuns, RandomOperandsAreDrawnAsInTheCalls) {
  const Expr r = random(MC_F32, {4});
  const auto doubled = [](mc_expr z) { return Expr(MC(z * 3 - z, z)); };
  for (const Expr z : {draw(r), r, draw(r)}) {
    mc_seed(5);
    const Values expected = values(z * 3 - z + r);
    mc_seed(5);
    EXPECT_EQ(values(doubled(z) + r), expected);
  }
}

TEST_F(WarmRuns, NothingKeepsAFreedTensor) {
  const Expr out = blank(MC_F32, {64});
  run(out, 0);
  const mc_counters before = mc_stats();
  const Expr x = owned::blank(MC_F32, {64});
  for (int round = 0; round < 3; round++) {
    const Scope scope;
    run(out, scaled(x, Expr(2.5)));
  }
  release(x);
  EXPECT_EQ(mc_stats().live_tensors, before.live_tensors);
  EXPECT_EQ(mc_stats().live_bytes, before.live_bytes);
}

TEST_F(WarmRuns, AKeptFormulaOutlivesItsThreadAndOperands) {
  mc_expr kept{};
  std::thread([&] {
    const Expr x = owned::tensor(MC_F32, {2}, {1, 2});
    kept = keep(scaled(x, Expr(10)));
    release(x);
  }).join();
  EXPECT_VALUES(temp(kept), 11, 21);
}

TEST_F(WarmRuns, FreedWrappedMemoryIsRefusedAfterWarmRuns) {
  float memory[] = {1, 2};
  const Expr wrapped = owned::wrap(memory, MC_F32, {2}), out = blank(MC_F32, {2});
  const Expr e = scaled(wrapped, Expr(2));
  for (int round = 0; round < 3; round++) run(out, e);
  release(wrapped);
  run(out, e);
  EXPECT_TRUE(failed_with(MC_ERROR_HANDLE, "wrapped memory"));
  EXPECT_HOLDS(out, 3, 5);
}

// More sizes than the shared cache holds, so the plan that the first thread remembers is evicted.
TEST_F(WarmRuns, APlanSurvivesEvictionByAnotherThread) {
  const Expr t = blank(MC_I32, {1200});
  const auto count_up = [&](int64_t length) {
    const Scope scope;
    const Expr part = slice_axis(t, 0, 0, length);
    run(part, part + 1);
  };
  count_up(100);
  std::thread([&] {
    for (int64_t length = 101; length <= 1200; length++) count_up(length);
  }).join();
  count_up(100);
  EXPECT_EQ(get_int(t, {99}), 1102);
  EXPECT_EQ(get_int(t, {100}), 1100);
}

TEST_F(WarmRuns, ThreadsMeetAtOneColdSite) {
  const auto work = [](mc_dtype dtype, int step) {
    const Scope scope;
    const mc_expr total = blank(dtype, {3});
    for (int i = 0; i < 20; i++) mc_run(executor(), total, MC(total + step * 2, total, step));
    EXPECT_HOLDS(total, 40.0 * step, 40.0 * step, 40.0 * step);
  };
  std::thread threads[] = {std::thread(work, MC_F32, 1), std::thread(work, MC_I32, 2),
                           std::thread(work, MC_F32, 3), std::thread(work, MC_I32, 4)};
  for (std::thread &thread : threads) thread.join();
}

TEST_F(WarmRuns, FreeWaitsForAHostRunOnWrappedMemory) {
  for (int round = 0; round < 20; round++) {
    std::vector<float> memory(1 << 14);
    const Expr wrapped = owned::wrap(memory.data(), MC_F32, {1 << 14});
    const Expr statement = keep(add_assign(wrapped, 1));
    std::atomic<int> runs{0};
    std::thread writer([&] {
      while (run_all(mc_host_threads(1), {statement}) == MC_OK) runs++;
    });
    while (runs < 3) std::this_thread::yield();
    release(wrapped);
    const std::vector<float> at_free = memory;
    writer.join();
    release(statement);
    EXPECT_TRUE(failed_with(MC_ERROR_HANDLE, "wrapped memory"));
    ASSERT_EQ(at_free, std::vector<float>(memory.size(), static_cast<float>(runs)));
  }
}

TEST_F(WarmRuns, HostRunsAndTheExecutorTakeTurnsOnOneTensor) {
  const Expr t = blank(MC_F32, {2}), seen = blank(MC_F32, {2});
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 3; i++) run(mc_host(), t, t + 1);
    run(seen, t + 1);
    for (int i = 0; i < 3; i++) run(mc_host(), t, t + 1);
    run(t, t + seen);
  }
  EXPECT_HOLDS(t, 70, 70);
}

}  // namespace
}  // namespace matc_test

// Sorts and scans, where tests/numpy cannot look: plans, graphs, threads and great lengths.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "support/capture.h"
#include "support/plans.h"

namespace matc_test {
namespace {

using Order = Behaviour;
using Integers = std::vector<int64_t>;

// Long enough for scratch memory and several launches on CUDA.
constexpr int64_t several_tiles = 5000;

Integers scrambled(int64_t step) {
  Integers items(several_tiles);
  for (size_t i = 0; i < items.size(); i++) items[i] = static_cast<int64_t>(i) * step % 1009;
  return items;
}

Integers sorted_totals(Integers items) {
  std::sort(items.begin(), items.end());
  std::partial_sum(items.begin(), items.end(), items.begin());
  return items;
}

TEST_F(Order, APlanRunsProceduresOnWhatIsBound) {
  const Expr in = placeholder(MC_I64, {several_tiles}), out = placeholder(MC_I64, {several_tiles});
  const Plan plan(executor(), assign(out, mc_cumsum(mc_sort(in))));
  const Meter meter;
  for (const int64_t step : {37, 501}) {
    const Expr x = blank(MC_I64, {several_tiles}), y = blank(MC_I64, {several_tiles});
    write(x, scrambled(step));
    mc_plan_bind(plan, in, x);
    mc_plan_bind(plan, out, y);
    EXPECT_EQ(mc_plan_run(plan), MC_OK);
    EXPECT_EQ(read<int64_t>(y), sorted_totals(scrambled(step)));
  }
  EXPECT_EQ(meter().compilations, 0U);
  EXPECT_TRUE(contains(plan.explain(), "cumsum, giving i64 [5000]"));
}

TEST_F(Order, APlanWithLittleWorkspaceKeepsRowsTogether) {
  const Expr x = blank(MC_I64, {50, 100}), out = blank(MC_I64, {50, 100});
  const Integers items = scrambled(37);
  write(x, items);
  const Plan plan(executor(), assign(out, mc_cumsum(x + 1, 0) + 1), {MC_WORKSPACE_MINIMUM});
  EXPECT_EQ(mc_plan_run(plan), MC_OK);
  int64_t total = 1;
  for (size_t row = 0; row < 50; row++) total += items[row * 100 + 7] + 1;
  EXPECT_EQ(get_int(out, {49, 7}), total);
}

TEST_F(Capture, ProceduresReplay) {
  const Stream stream;
  const Expr x = blank(MC_I64, {several_tiles}), out = blank(MC_I64, {several_tiles});
  const Graph graph = warm_graph(stream, [&] { run(stream, out, mc_cumsum(mc_sort(x))); });
  for (const int64_t step : {37, 501}) {
    write(x, scrambled(step));
    graph.replay(stream);
    EXPECT_EQ(read<int64_t>(out), sorted_totals(scrambled(step)));
  }
}

TEST_F(Capture, AResultWhoseSizeDependsOnTheDataIsRefused) {
  const Stream stream;
  const Expr x = blank(MC_I64, {9});
  const Graph graph(stream, [&] { mc_unique(mc_exec(stream), x); });
  EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "depends on the data"));
  EXPECT_TRUE(graph.is_valid());
}

template <class T>
void check_sorts(mc_dtype dtype) {
  for (const int64_t count : {2, 15, 16, 17, 300, 5000}) {
    const Integers all = scrambled(501);
    std::vector<T> items(all.begin(), all.begin() + count);
    const Expr sorted = eval(mc_sort(wrap(items.data(), dtype, {count})));
    std::sort(items.begin(), items.end());
    EXPECT_EQ(read<T>(sorted), items);
  }
}

// The tests of fallbacks repeat this without vectors.
TEST_F(Order, KeysOfBothSizesAreSorted) {
  check_sorts<int32_t>(MC_I32);
  check_sorts<int64_t>(MC_I64);
}

TEST_F(Order, TheBitsDoNotDependOnTheThreads) {
  SKIP_UNLESS(!on_cuda(), "it is about the host's threads");
  constexpr int64_t count = 270000;
  std::vector<double> items(count);
  for (size_t i = 0; i < items.size(); i++)
    items[i] = 1 + (static_cast<double>(i * i % 9973) - 4986) / 1e6;
  const Expr x = wrap(items.data(), MC_F64, {count});
  const auto along = [&](int64_t columns) { return reshape(x, {2, -1, columns}); };
  const Expr cases[] = {mc_cumsum(x),           mc_cumprod(x), mc_cumsum(along(3), 1),
                        mc_cumsum(along(9), 1), mc_sort(x),    mc_argsort(x)};
  for (const Expr e : cases) {
    const Expr alone = eval(mc_host_threads(1), e);
    for (const int threads : {2, 5}) {
      const Expr shared = eval(mc_host_threads(threads), e);
      EXPECT_EQ(std::memcmp(data<void>(alone), data<void>(shared), sizeof(double) * count), 0);
    }
  }
}

TEST_F(Order, ASumOfOnesGoesPastWhereF32Stalls) {
  SKIP_UNLESS(!on_simulator() && has_compiler(), "it is too long to simulate or interpret");
  const Expr totals = eval(mc_cumsum(ones(MC_F32, {1 << 25})));
  EXPECT_EQ(get(totals, {(1 << 24) + 1}), (1 << 24) + 2);
  EXPECT_EQ(get(totals, {-1}), 1 << 25);
}

}  // namespace
}  // namespace matc_test

// A plan's workspace, its limits, and tuning.
#include <cmath>
#include <numeric>

#include "support/child.h"
#include "support/plans.h"

namespace matc_test {
namespace {

using PlanPreferences = Behaviour;

// Small whole numbers, so that sums of their products are exact in any order.
Expr pattern(mc_dtype dtype, const List &shape) {
  const Expr t = blank(dtype, shape);
  std::vector<float> numbers(static_cast<size_t>(count(t)));
  for (size_t i = 0; i < numbers.size(); i++) numbers[i] = static_cast<float>(i * i % 7) - 3;
  run(mc_host(), t, wrap(numbers.data(), MC_F32, shape));
  return t;
}

// Under each limit the plan must give what mc_run gives, in no more than that much memory.
void expect_fits(Expr out, Expr value, size_t fraction, double tolerance = 0) {
  const Expr statement = assign(out, value);
  const std::vector<Complex> expected = values<Complex>(value);
  const size_t usual = mc_workspace_estimate(executor(), mc_expr(statement)),
               least = mc_workspace_estimate(executor(), mc_expr(statement), MC_WORKSPACE_MINIMUM);
  ASSERT_GT(least, 0U);
  EXPECT_LE(least, usual / fraction);
  for (const size_t limit : {usual, (usual + least) / 2, least}) {
    const Plan plan(executor(), statement, {MC_WORKSPACE_LIMIT(limit), MC_CALLER_WORKSPACE});
    const size_t bytes = mc_plan_workspace(plan), guard = 512;
    EXPECT_TRUE(limit == usual ? bytes == usual : least <= bytes && bytes <= limit) << bytes;
    const Expr memory = blank(MC_U8, {static_cast<int64_t>(bytes + guard)});
    write(memory, std::vector<uint8_t>(bytes + guard, 0xFF));
    mc_plan_set_workspace(plan, device_data(executor(), memory), bytes);
    write(out, std::vector<Complex>(expected.size()));
    mc_plan_run(plan);
    EXPECT_TRUE(same_complex(read<Complex>(out), expected, tolerance)) << plan.explain();
    const std::vector<uint8_t> after = read<uint8_t>(memory);
    EXPECT_EQ(std::count(after.end() - guard, after.end(), 0xFF), ptrdiff_t{guard});
  }
  const Plan refused(executor(), statement, {MC_WORKSPACE_LIMIT(least - 1)});
  EXPECT_EQ(static_cast<mc_plan *>(refused), nullptr);
  EXPECT_TRUE(failed_with(MC_ERROR_LIMIT, "at least " + std::to_string(least) + " bytes"));
}

TEST_F(PlanPreferences, ATransformWorksInBatchesUnderALimit) {
  SKIP_WITHOUT_FFT();
  const Expr x = pattern(MC_C64, {24, 63}), taps = pattern(MC_C64, {63});
  expect_fits(blank(MC_C64, {24, 63}), ifft(fft(x * 2) * fft(taps)) + x, 4, 1e-4);
}

TEST_F(PlanPreferences, ASquareProductStepsOverItsRightOperand) {
  SKIP_WITHOUT_MATMUL();
  const Expr a = pattern(MC_C64, {35, 35}), b = pattern(MC_C64, {35, 35});
  expect_fits(blank(MC_C64, {35, 35}), conj(matmul(a + 1, b - 1)), 1);
  const Plan plan(executor(), assign(a, conj(matmul(a + 1, b - 1))), {MC_WORKSPACE_MINIMUM});
  EXPECT_TRUE(contains(plan.explain(), "for each of 35 blocks"));
}

TEST_F(PlanPreferences, AStackOfProductsWorksInBatches) {
  SKIP_WITHOUT_MATMUL();
  const Expr a = pattern(MC_C64, {12, 20, 21}), b = pattern(MC_C64, {12, 21, 22});
  expect_fits(blank(MC_C64, {12, 22, 20}), matrix_transpose(conj(matmul(a + 1, b - 1))), 8);
}

TEST_F(PlanPreferences, BatchesNeverReadWhatAnEarlierOneOverwrote) {
  const Expr x = pattern(MC_F32, {16, 16});
  const Expr statement = assign(x, x + transpose(x));
  const Values expected = values(x + transpose(x));
  EXPECT_EQ(mc_workspace_estimate(executor(), mc_expr(statement), MC_WORKSPACE_MINIMUM), 1024U);
  const Plan plan(executor(), statement, {MC_WORKSPACE_MINIMUM});
  mc_plan_run(plan);
  EXPECT_TRUE(same_values(contents(x), expected));
}

TEST_F(PlanPreferences, AnEstimateCompilesNoKernelAndAFusedPlanNeedsNothing) {
  const Expr x = placeholder(MC_F64, {100});
  const Expr statement = assign(x, cbrt(x) * erf(x));
  const Meter meter;
  EXPECT_EQ(mc_workspace_estimate(executor(), mc_expr(statement), MC_WORKSPACE_DEFAULT), 0U);
  EXPECT_EQ(meter().compilations + meter().kernels, 0U);
}

TEST_F(PlanPreferences, TheCallersWorkspaceIsChecked) {
  const Expr x = pattern(MC_F32, {16, 16}), room = blank(MC_U8, {2048});
  const Plan plan(executor(), assign(x, x + transpose(x)), {MC_CALLER_WORKSPACE});
  const uint64_t live = mc_stats().live_bytes;
  char *memory = static_cast<char *>(device_data(executor(), room));
  EXPECT_EQ(mc_stats().live_bytes, live + 2048);
  mc_plan_run(plan);
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "needs 1024 bytes of workspace"));
  mc_plan_set_workspace(plan, memory, 1023);
  EXPECT_TRUE(failed_with(MC_ERROR_LIMIT, "needs 1024 bytes of workspace, and is given 1023"));
  mc_plan_set_workspace(plan, memory + 8, 1024);
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "aligned to 8 bytes"));
  mc_plan_set_workspace(plan, device_data(executor(), x), 1024);
  mc_plan_run(plan);
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "the workspace overlaps"));
  mc_plan_set_workspace(plan, memory, 2048);
  EXPECT_EQ(mc_plan_run(plan), MC_OK);
  sync();
}

TEST_F(PlanPreferences, SupplyingAWorkspaceReleasesThePlansOwn) {
  const Expr x = pattern(MC_F32, {16, 16}), room = blank(MC_U8, {1024});
  void *memory = device_data(executor(), room);
  const Plan plan(executor(), assign(x, x + transpose(x)));
  const uint64_t live = mc_stats().live_bytes;
  mc_plan_set_workspace(plan, memory, 1024);
  EXPECT_EQ(mc_stats().live_bytes, live - 1024);
}

TEST_F(PlanPreferences, TuningTimesCandidatesOnMemoryOfItsOwn) {
  SKIP_UNLESS(has_compiler(), "the interpreter has no kernels to choose from");
  if (!is_child()) {
    const std::string log = run_child({"MATC_VERBOSE=1", "MATC_VECTOR_BITS=256"});
    EXPECT_TRUE(contains(log, "tuning: the default takes"));
    EXPECT_TRUE(contains(log, on_cuda() ? "less in flight takes" : "narrower vectors takes"));
    EXPECT_TRUE(contains(log, "and is kept"));
    return;
  }
  const Expr x = placeholder(MC_F32, {5000}), total = counting(MC_F32, {5000});
  const Plan plan(executor(), add_assign(total, x + 1), {MC_TUNE});
  EXPECT_EQ(get(total, {4999}), 4999);
  mc_plan_bind(plan, x, counting(MC_F32, {5000}));
  mc_plan_run(plan);
  Values expected(5000);
  for (size_t i = 0; i < expected.size(); i++) expected[i] = 2 * static_cast<double>(i) + 1;
  EXPECT_TRUE(same_values(contents(total), expected));
}

}  // namespace
}  // namespace matc_test

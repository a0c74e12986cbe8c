// Plans among threads, CUDA streams and graphs.
#include <thread>

#include "support/capture.h"
#include "support/child.h"
#include "support/plans.h"

namespace matc_test {
namespace {

using PlanThreads = Behaviour;

TEST_F(PlanThreads, RunsOfOnePlanTakeTurns) {
  const Expr t = blank(MC_F32, {4});
  const Plan plan(executor(), assign(t, t + 1));
  std::vector<std::thread> threads(4);
  for (std::thread &thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 100; i++) mc_plan_run(plan);
    });
  }
  for (std::thread &thread : threads) thread.join();
  EXPECT_HOLDS(t, 400, 400, 400, 400);
}

using PlanStreams = Capture;

TEST_F(PlanStreams, AnotherStreamWaitsForTheWorkspace) {
  const Stream first, second;
  const Expr x = placeholder(MC_F32, {2, 2});
  const Expr a = counting(MC_F32, {2, 2}), b = tensor(MC_F32, {2, 2}, {10, 20, 30, 40});
  const Plan plan(first, assign(x, x + transpose(x)));
  mc_plan_bind(plan, x, a);
  mc_plan_run(plan);
  mc_plan_set_stream(plan, mc_exec(second));
  mc_plan_bind(plan, x, b);
  mc_plan_run(plan);
  EXPECT_HOLDS(b, 20, 50, 50, 80);
  EXPECT_HOLDS(a, 0, 3, 3, 6);
  mc_plan_set_stream(plan, mc_host());
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "the plan was made for CUDA"));
}

TEST_F(PlanStreams, ACaptureNeedsNoRunBeforeItAndOutlivesThePlan) {
  const Stream stream;
  const Expr x = placeholder(MC_F32, {2, 2}), scale = temp(mc_parameter(MC_F32));
  const Expr a = counting(MC_F32, {2, 2}), spectrum = blank(MC_C64, {2, 2});
  Plan plan(stream, sequence({assign(x, scale * matmul(x, x)), assign(spectrum, fft(x))}));
  mc_plan_bind(plan, x, a);
  const Graph graph(stream, [&] {
    mc_plan_set(plan, scale, 2);
    mc_plan_run(plan);
    mc_plan_set(plan, scale, 0.5);
    mc_plan_run(plan);
  });
  plan.release();
  graph.replay(stream);
  EXPECT_HOLDS(a, 44, 78, 156, 278);
  EXPECT_EQ(get_complex(spectrum, {1, 1}), Complex(156 - 278));
}

TEST_F(PlanStreams, APlanCannotBeMadeDuringACapture) {
  const Stream stream;
  const Expr t = blank(MC_F32, {4});
  const Graph graph(stream, [&] { const Plan plan(stream, assign(t, t + 1)); });
  EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "make the plan before the capture"));
  EXPECT_TRUE(graph.is_valid());
}

TEST_F(PlanStreams, MemoryMustBeWithinTheDevicesReach) {
  const Stream stream;
  const Expr x = placeholder(MC_F32, {4});
  const Plan plan(stream, assign(x, x + 1));
  alignas(16) float plain[4] = {};
  mc_plan_bind_ptr(plan, x, plain);
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "is not device, pinned or managed memory"));
  mc_plan_bind(plan, x, wrap(plain, MC_F32, {4}));
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "a plan does not stage"));

  const Allocation pinned(Allocation::pinned, 4);
  pinned.floats()[3] = 7;
  mc_plan_bind_ptr(plan, x, pinned.floats());
  mc_plan_run(plan);
  stream.wait();
  EXPECT_EQ(pinned.floats()[3], 8);

  const Expr t = blank(MC_F32, {4});
  mc_plan_bind(plan, x, t);
  data<float>(t);
  mc_plan_run(plan);
  EXPECT_TRUE(failed_with(MC_ERROR_BINDING, "a plan does not stage"));
}

TEST_F(PlanStreams, EvenTheFirstRunAsksTheDriverForNothingNew) {
  SKIP_UNLESS(on_simulator(), "only the simulator lists its calls");
  if (is_child()) {
    const Stream stream;
    const Expr x = placeholder(MC_F32, {2, 2}), spectrum = blank(MC_C64, {2, 2});
    const Plan plan(stream, assign(spectrum, fft(matmul(x + 1, x))));
    mc_plan_bind(plan, x, counting(MC_F32, {2, 2}));
    std::fputs("mark\n", stderr);
    for (int i = 0; i < 10; i++) mc_plan_run(plan);
    std::fputs("mark\n", stderr);
    return;
  }
  const std::string trace = run_child({"MATC_SIMULATOR_TRACE=1"});
  const std::string calls =
      trace.substr(trace.find("mark"), trace.rfind("mark") - trace.find("mark"));
  EXPECT_TRUE(contains(calls, "cuLaunchKernel"));
  for (const char *word : {"Alloc", "Create", "Module", "Memcpy", "Synchronize"})
    EXPECT_EQ(calls.find(word), std::string::npos) << calls;
}

}  // namespace
}  // namespace matc_test

// What a warm run asks of the driver, from the simulator's trace.
#include <cstdio>
#include <set>
#include <sstream>

#include "support/child.h"
#include "support/driver.h"
#include "support/harness.h"

namespace matc_test {
namespace {

using Calls = std::vector<std::string>;

class DriverCalls : public Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(on_simulator(), "only the simulator lists its calls");
  }
};

// In the child: runs `body` until it is warm, and once more between two marks.
void mark_when_warm(const std::function<void()> &body) {
  for (int round = 0; round < 4; round++) body();
  std::fputs("mark\n", stderr);
  body();
  std::fputs("mark\n", stderr);
}

// In the parent: the calls between the marks.
Calls marked_calls() {
  std::istringstream output(run_child({"MATC_SIMULATOR_TRACE=1"}));
  Calls calls;
  bool marked = false;
  for (std::string line; std::getline(output, line);) {
    if (line == "mark") {
      marked = !marked;
    } else if (marked) {
      line = line.substr(line.rfind(' ') + 1);
      calls.push_back(line.substr(0, line.find("_v")));
    }
  }
  return calls;
}

// What is left without the calls that only ask about or set the thread's or a handle's state.
std::set<std::string> effects(const Calls &calls) {
  std::set<std::string> rest(calls.begin(), calls.end());
  for (const char *name :
       {"cuCtxGetCurrent", "cuCtxGetId", "cuCtxPushCurrent", "cuCtxPopCurrent", "cuStreamGetCtx",
        "cuStreamGetId", "cuStreamIsCapturing", "cuThreadExchangeStreamCaptureMode",
        "cufftSetStream", "cufftSetWorkArea", "cublasSetStream"}) {
    rest.erase(name);
  }
  return rest;
}

TEST_F(DriverCalls, ASmallRunIsALaunchARecordAndFiveQuestions) {
  if (is_child()) {
    const Stream stream;
    const Expr a = counting(MC_F32, {8}), b = counting(MC_F32, {8}), c = blank(MC_F32, {8});
    keeps_thread_state(0, [&] { mark_when_warm([&] { run(stream, c, a + b); }); });
    return;
  }
  EXPECT_EQ(marked_calls(),
            Calls({"cuCtxGetCurrent", "cuStreamGetCtx", "cuCtxGetId", "cuStreamIsCapturing",
                   "cuStreamGetId", "cuLaunchKernel", "cuEventRecord"}));
}

TEST_F(DriverCalls, StreamsThatOnlyReadOneTensorDoNotAskAboutEachOther) {
  if (is_child()) {
    const Stream first, second;
    const Allocation memory(Allocation::on_device, 8);
    const Scope scope;
    const Expr a = wrap(memory.floats(), MC_F32, {8}, MC_ON_DEVICE);
    const Expr b = blank(MC_F32, {8}), c = blank(MC_F32, {8});
    mark_when_warm([&] {
      run(first, b, a + a);
      run(second, c, a + a);
    });
    return;
  }
  EXPECT_EQ(effects(marked_calls()), std::set<std::string>({"cuLaunchKernel", "cuEventRecord"}));
}

TEST_F(DriverCalls, AWarmRunNeverWaitsCompilesOrAllocatesOutsideItsStream) {
  if (is_child()) {
    const Stream first, second;
    const Expr a = counting(MC_F32, {2, 2}), total = blank(MC_F32, {});
    const Expr signal = tensor(MC_C64, {2}, {1, 2});
    mark_when_warm([&] {
      run(first, a, matmul(a + 1, a));
      run(second, total, sum(a));
      run(first, signal, fft(signal));
    });
    const Meter meter;
    run(first, a, matmul(a + 1, a));
    EXPECT_EQ(meter().compilations, 0U);
    EXPECT_GT(meter().temporary_bytes, 0U);
    return;
  }
  EXPECT_EQ(effects(marked_calls()),
            std::set<std::string>({"cuLaunchKernel", "cuEventRecord", "cuStreamWaitEvent",
                                   "cuMemAllocFromPoolAsync", "cuMemFreeAsync", "cufftExecC2C",
                                   "cublasGemmEx_64"}));
}

// The simulator holds the work back, and would report a free that overtook it.
TEST_F(DriverCalls, ATensorComesAndGoesInStreamOrder) {
  if (is_child()) {
    const Stream first, second;
    const Expr total = blank(MC_F32, {3});
    mark_when_warm([&] {
      const Scope scope;
      const Expr t = owned::eval(first, ones(MC_F32, {3}));
      run(second, total, total + t);
      release(t);
    });
    EXPECT_HOLDS(total, 5, 5, 5);
    return;
  }
  std::set<std::string> calls = effects(marked_calls());
  EXPECT_EQ(calls, std::set<std::string>({"cuLaunchKernel", "cuEventRecord", "cuStreamWaitEvent",
                                          "cuMemAllocFromPoolAsync", "cuMemFreeAsync"}));
}

}  // namespace
}  // namespace matc_test

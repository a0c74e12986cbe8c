// What cannot be captured, and what else may go on during a capture without spoiling it.
#include "support/capture.h"
#include "support/child.h"

namespace matc_test {
namespace {

class CaptureLimits : public Capture {
 protected:
  // Calls `body` between two captured runs on counter(), and checks that the graph has just those.
  void between_runs(const std::function<void()> &body) {
    const Stream captured;
    stream_ = &captured;
    const Expr t = counter_.emplace(blank(MC_F32, {3}));
    run(captured, t, t + 1);
    const Graph graph(captured, [&] {
      run(captured, t, t + 1);
      body();
      run(captured, t, t + 1);
    });
    ASSERT_TRUE(graph.is_valid());
    EXPECT_EQ(graph.nodes(), 4U);
    graph.replay(captured);
    EXPECT_HOLDS(t, 3, 3, 3);
  }

  void expect_refusal(const std::string &reason, const std::function<void()> &body) {
    between_runs([&] {
      body();
      EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, reason));
    });
  }

  mc_exec stream() const { return *stream_; }
  Expr counter() const { return *counter_; }

 private:
  const Stream *stream_ = nullptr;
  std::optional<Expr> counter_;
};

TEST_F(CaptureLimits, AColdRunIsRefusedAndTiesNothingDown) {
  const Expr t = eval(ones(MC_F32, {3, 1, 37}));
  const Meter meter;
  expect_refusal("cannot be captured into a CUDA graph: it needs a compile or a plan", [&] {
    const uint64_t compilations = meter().compilations;
    run(stream(), t, cbrt(t) * erfc(t));
    EXPECT_EQ(meter().compilations, compilations);
    EXPECT_EQ(data<float>(t)[0], 1);
  });
}

TEST_F(CaptureLimits, AnUploadIsRefused) {
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3});
  expect_refusal("would need an upload", [&] { run(stream(), t, t + 1); });
  EXPECT_HOLDS(t, 1, 2, 3);
}

TEST_F(CaptureLimits, StagingIsRefused) {
  float on_host[3] = {};
  const Scope scope;
  const Expr t = wrap(on_host, MC_F32, {3});
  run(t, t + 1);
  expect_refusal("would need staging", [&] { run(stream(), t, t + 1); });
  EXPECT_EQ(on_host[0], 1);
}

TEST_F(CaptureLimits, UnseededRandomNumbersAreRefused) {
  const Expr t = blank(MC_F32, {3});
  run(t, random(MC_F32, {3}));
  expect_refusal("unseeded random numbers", [&] { run(stream(), t, random(MC_F32, {3})); });
}

TEST_F(CaptureLimits, ASyncIsRefused) {
  expect_refusal("it waits for the stream", [&] { sync(stream()); });
}

TEST_F(CaptureLimits, AUseThatWouldOvertakeCapturedRunsIsRefused) {
  const Stream other;
  expect_refusal("have not happened yet", [&] { get(counter(), {0}); });
  expect_refusal("have not happened yet", [&] { set(counter(), {0}, 5); });
  expect_refusal("have not happened yet", [&] { run(other, counter(), counter() + 1); });
}

TEST_F(CaptureLimits, AWaitForTheWholeDeviceIsRefused) {
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3});
  device_data(executor(), t);
  expect_refusal("a wait for the whole device", [&] { get(t, {0}); });
  expect_refusal("a wait for the whole device", [&] { data_done(t); });
  const Stream blocking(0, Stream::blocking);
  EXPECT_TRUE(Graph(blocking, [&] { get(t, {0}); }).is_valid());
  EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "a wait for the whole device"));
  EXPECT_EQ(data_done(t), MC_OK);
  EXPECT_HOLDS(t, 1, 2, 3);
}

TEST_F(CaptureLimits, TheDefaultStreamIsRefusedBesideABlockingStream) {
  const Stream blocking(0, Stream::blocking);
  const Expr t = blank(MC_F32, {3});
  EXPECT_TRUE(Graph(blocking, [&] { run(mc_cuda(nullptr), t, 1); }).is_valid());
  EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "the default stream cannot be used"));
}

TEST_F(CaptureLimits, AnInvalidatedCaptureIsReportedAndLetsGo) {
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_ABORT=0"});
    return;
  }
  const Stream captured;
  const Expr t = blank(MC_F32, {3});
  run(captured, t, t + 1);
  const Graph graph(captured, [&] {
    run(captured, t, t + 1);
    captured.spoil_capture();
    run(captured, t, t + 1);
  });
  EXPECT_TRUE(failed_with(MC_ERROR_DEVICE, "invalidated"));
  EXPECT_FALSE(graph.is_valid());
  run(captured, t, t + 1);
  EXPECT_HOLDS(t, 2, 2, 2);
}

TEST_F(CaptureLimits, TensorsOfEveryKindMayBeFreed) {
  const Stream other;
  const Allocation memory(Allocation::on_device, 3);
  std::vector<Expr> tensors = {owned::tensor(MC_F32, {3}, {1, 2, 3}), owned::blank(MC_F32, {3}),
                               owned::wrap(memory.floats(), MC_F32, {3}, MC_ON_DEVICE)};
  // Only plain memory is tested on a real GPU.
  if (on_simulator()) tensors.push_back(owned::blank(MC_F32, {3}, MC_PINNED));
  device_data(other, tensors[1]);
  for (const Expr t : tensors) {
    const Scope scope;
    run(other, t, t + 1);
  }
  between_runs([&] {
    for (const Expr t : tensors) EXPECT_EQ(release(t), MC_OK);
  });
}

TEST_F(CaptureLimits, AnyThreadMayGoOnWithOtherTensors) {
  const Stream other;
  const auto work = [&](int64_t size) {
    const Scope scope;
    const Expr t = counting(MC_F32, {size, size});
    run(other, t, matmul(t, eye(MC_F32, {size, size})));
    EXPECT_EQ(get_complex(eval(other, fft(t)), {0, 0}), Complex(double(size * (size - 1)) / 2));
    EXPECT_EQ(sync(other), MC_OK);
  };
  between_runs([&] {
    work(2);
    std::thread(work, 4).join();
  });
}

TEST_F(CaptureLimits, RunningOutOfMemoryIsRecoverable) {
  SKIP_UNLESS(on_simulator(), "only the simulator's memory can be made small");
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_MEMORY=160K"});
    return;
  }
  const Expr t = eval(eye(MC_F32, {128, 128}));
  run(t, t + transpose(t));
  eval(eye(MC_F32, {128, 128}));
  const Stream captured;
  const Graph graph(captured, [&] { run(captured, t, t + transpose(t)); });
  EXPECT_TRUE(failed_with(MC_ERROR_MEMORY, "out of device memory"));
  graph.replay(captured);
  EXPECT_EQ(get(t, {5, 5}), 2);
}

}  // namespace
}  // namespace matc_test

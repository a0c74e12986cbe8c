// Runs in the program's CUDA graphs: replays, their order, and what a graph keeps alive.
#include "support/capture.h"
#include "support/child.h"

namespace matc_test {
namespace {

using Floats = std::vector<float>;

TEST_F(Capture, ReplayReadReplayRead) {
  const Stream stream, other;
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3});
  const Graph graph = warm_graph(stream, [&] { run(stream, t, t + 1); });
  EXPECT_HOLDS(t, 2, 3, 4);
  graph.replay(stream);
  EXPECT_HOLDS(t, 3, 4, 5);
  graph.replay(other);
  EXPECT_HOLDS(t, 4, 5, 6);
  for (int round = 0; round < 20; round++) graph.replay(round % 2 ? stream : other);
  EXPECT_EQ(item(sum(t)), 75);
}

TEST_F(Capture, HostWritesAndHostRunsGoThrough) {
  const Stream stream;
  const Expr in = tensor(MC_F32, {3}, {1, 2, 3}), out = blank(MC_F32, {3});
  const Graph graph = warm_graph(stream, [&] { run(stream, out, in + 1); });
  set_values(in, {10, 20, 30});
  graph.replay(stream);
  set(in, {0}, 40);  // It must wait for the replay that reads it.
  EXPECT_HOLDS(out, 11, 21, 31);
  run(mc_host(), in, in + out);
  graph.replay(stream);
  EXPECT_HOLDS(eval(mc_host(), out), 52, 42, 62);
}

TEST_F(Capture, TransformsAndTemporariesReplayFromAnyInstance) {
  const Stream stream, other;
  const Expr a = counting(MC_F32, {2, 2}), product = blank(MC_F32, {2, 2});
  const Expr spectrum = blank(MC_C64, {2, 2}), total = blank(MC_F32, {});
  Graph graph = warm_graph(stream, [&] {
    run(stream, product, matmul(a + 1, a));
    run(stream, spectrum, fft(product));
    run(stream, total, sum(real(spectrum)));
  });
  write(a, Floats{1, 0, 0, 1});
  graph.replay(stream);
  EXPECT_HOLDS(product, 2, 1, 1, 2);
  EXPECT_EQ(item(total), 6);
  graph.instantiate();
  write(a, Floats{2, 0, 0, 2});
  graph.replay(other);
  EXPECT_EQ(get_complex(spectrum, {1, 1}), Complex(-4));
  EXPECT_EQ(item(total), 16);
}

TEST_F(Capture, ManyRunsAddOnlyTwoNodesToTheirKernels) {
  const Stream stream;
  const Expr t = blank(MC_F32, {3});
  const Graph graph = warm_graph(stream, [&] {
    for (int step = 0; step < 10; step++) run(stream, t, t + step);
  });
  EXPECT_EQ(graph.nodes(), 12U);
  graph.replay(stream);
  EXPECT_HOLDS(t, 90, 90, 90);
}

TEST_F(Capture, AReplayWaitsForWorkFromBeforeTheCapture) {
  const Stream stream, writer, reader, player;
  const Expr in = blank(MC_F32, {3}), out = blank(MC_F32, {3}), seen = blank(MC_F32, {3});
  run(stream, out, in + 1);
  sync(stream);
  run(writer, in, 7);
  run(reader, seen, out + 1);
  const Graph graph(stream, [&] { run(stream, out, in + 1); });
  graph.replay(player);
  EXPECT_HOLDS(out, 8, 8, 8);
  EXPECT_HOLDS(seen, 2, 2, 2);
}

TEST_F(Capture, ReplaysAndRunsInOtherStreamsAreOrderedByTheirTensors) {
  const Stream stream, writer, reader;
  const Expr in = blank(MC_F32, {3}), out = blank(MC_F32, {3}), total = blank(MC_F32, {3});
  const Graph graph = warm_graph(stream, [&] { run(stream, out, in + 1); });
  for (const int value : {10, 200, 3000}) {
    run(writer, in, value);
    graph.replay(stream);
    run(reader, total, total + out);
  }
  EXPECT_HOLDS(total, 3213, 3213, 3213);
}

TEST_F(Capture, TheStreamsOfOneCaptureAreOrderedByTheirTensors) {
  const Stream stream, branch;
  const Expr a = counting(MC_F32, {2, 2}), b = counting(MC_F32, {2, 2});
  const Graph graph = warm_graph(stream, [&] {
    branch.follow(stream);
    run(stream, a, a + transpose(a));
    run(branch, b, b + transpose(b));
    run(branch, b, b + a);
    run(stream, a, a + 1);
    stream.follow(branch);
  });
  graph.replay(stream);
  EXPECT_HOLDS(a, 3, 9, 9, 15);
  EXPECT_HOLDS(b, 2, 20, 20, 38);
}

TEST_F(Capture, ANewTensorIsZeroedOnceAndNotByEachReplay) {
  const Stream stream;
  const Expr warm = blank(MC_F32, {3}), total = blank(MC_F32, {3});
  run(stream, warm, warm + 1);
  eval(stream, warm + 1);
  Expr made = warm;
  const Graph graph(stream, [&] {
    run(stream, total, total + 1);
    made = eval(stream, total + 1);
  });
  EXPECT_HOLDS(made, 0, 0, 0);
  graph.replay(stream);
  graph.replay(stream);
  EXPECT_HOLDS(total, 2, 2, 2);
  EXPECT_HOLDS(made, 3, 3, 3);
}

TEST_F(Capture, SeededRandomNumbersAndScalarsReplayUnchanged) {
  const Stream stream;
  const Expr t = blank(MC_F32, {3});
  const Graph graph = warm_graph(stream, [&] { run(stream, t, random(MC_F32, {3}, MC_SEED(1))); });
  const Values drawn = contents(t);
  run(stream, t, 7);
  graph.replay(stream);
  EXPECT_EQ(contents(t), drawn);
}

TEST_F(Capture, WrappedAndLentDeviceMemoryIsUsedInPlace) {
  const Stream stream;
  const Allocation memory(Allocation::on_device, 3);
  const Expr out = blank(MC_F32, {3});
  void *lent = nullptr;
  const Graph graph = warm_graph(stream, [&] {
    const Scope scope;
    lent = device_data(stream, out);
    run(stream, out, wrap(memory.floats(), MC_F32, {3}, MC_ON_DEVICE) + 1);
  });
  stream.upload(memory.floats(), {1, 2, 3});
  graph.replay(stream);
  EXPECT_EQ(stream.download(lent, 3), Floats({2, 3, 4}));
  data_done(out);
  stream.upload(memory.floats(), {4, 5, 6});
  graph.replay(stream);
  EXPECT_HOLDS(out, 5, 6, 7);
}

TEST_F(Capture, AHostRunOnManagedMemoryWaitsForReplays) {
  SKIP_UNLESS(on_simulator(), "only plain memory is tested on a real GPU");
  const Stream stream;
  const Expr t = blank(MC_F32, {3}, MC_MANAGED);
  const Graph graph = warm_graph(stream, [&] { run(stream, t, t + 1); });
  for (int round = 0; round < 2; round++) {
    graph.replay(stream);
    run(mc_host(), t, t * 10);
  }
  EXPECT_HOLDS(t, 210, 210, 210);
}

TEST_F(Capture, AnotherDeviceStagesACapturedTensor) {
  SKIP_UNLESS(device_count() > 1, "there is one device");
  const Stream stream(1), elsewhere(0);
  const Expr t = blank(MC_F32, {3});
  const Graph graph = warm_graph(stream, [&] { run(stream, t, t + 1); });
  graph.replay(stream);
  run(elsewhere, t, t + 10);
  graph.replay(stream);
  EXPECT_HOLDS(t, 13, 13, 13);
}

TEST_F(Capture, AGraphKeepsItsTensorsUntilItsLastReplayEnds) {
  const Stream stream;
  const Expr out = blank(MC_F32, {3});
  const uint64_t before = mc_stats().live_tensors;
  {
    const Expr in = owned::tensor(MC_F32, {3}, {1, 2, 3});
    Graph graph = warm_graph(stream, [&] {
      const Scope scope;
      run(stream, out, out + in);
    });
    release(in);
    graph.destroy_original();
    sync(stream);
    EXPECT_EQ(mc_stats().live_tensors, before + 1);
    graph.replay(stream);
  }
  EXPECT_HOLDS(out, 2, 4, 6);
  stream.wait();
  EXPECT_TRUE(comes_down_to(before));
}

TEST_F(Capture, ATensorMovesFreelyOnceItsLastGraphIsGone) {
  const Stream stream;
  const Expr t = blank(MC_F32, {3});
  const uint64_t before = mc_stats().live_tensors;
  const auto add_one = [&] {
    const Scope scope;
    run(stream, t, t + eval(stream, ones(MC_F32, {3})));
  };
  {
    const Graph kept = warm_graph(stream, add_one);
    { const Graph dropped(stream, add_one); }
    EXPECT_TRUE(comes_down_to(before + 1));
    EXPECT_EQ(data<float>(t), nullptr);
    EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "a CUDA graph keeps the tensor on a device"));
    kept.replay(stream);
    stream.wait();
  }
  ASSERT_TRUE(comes_down_to(before));
  EXPECT_EQ(data<float>(t)[0], 2);
}

TEST_F(Capture, AGraphsWorkspaceGoesWithIt) {
  SKIP_UNLESS(on_simulator(), "only the simulator's memory can be made small");
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_MEMORY=160K"});
    return;
  }
  const Stream stream;
  const Expr t = eval(stream, eye(MC_F32, {128, 128}));
  run(stream, t, t + transpose(t));
  for (int round = 0; round < 3; round++) {
    const Graph graph(stream, [&] {
      run(stream, t, t + transpose(t));  // There is room for only one workspace.
      run(stream, t, t + transpose(t));
    });
    graph.replay(stream);
    stream.wait();
  }
  EXPECT_EQ(get(t, {5, 5}), 128);
}

// Plans for more lengths than the caches hold.
void evict_everything(const Stream &stream) {
  const Expr signal = owned::blank(MC_C64, {1200}), spectrum = owned::blank(MC_C64, {1200});
  for (int64_t length = 3; length < 1200; length++) {
    const Scope scope;
    const Expr part = slice_axis(signal, 0, 0, length);
    run(stream, slice_axis(spectrum, 0, 0, length), length < 300 ? fft(part) : part);
  }
  release(signal);
  release(spectrum);
}

TEST_F(Capture, AGraphKeepsItsPlansAndEvictionSparesACapture) {
  const Stream stream, other;
  const Expr signal = tensor(MC_C64, {2}, {1, 2});
  const auto transform = [&] { run(stream, signal, fft(signal)); };
  transform();
  const Graph graph(stream, [&] {
    transform();
    evict_everything(other);
  });
  evict_everything(other);
  graph.replay(stream);
  EXPECT_EQ(get_complex(signal, {1}), Complex(4));
}

TEST_F(Capture, EvictionWaitsForWorkInFlightButSparesACaptureThatMatcHasNotSeen) {
  SKIP_UNLESS(on_simulator(), "CUDA does not say whether cufftDestroy spares a capture");
  const Stream stream, busy, other;
  const Expr signal = tensor(MC_C64, {2}, {1, 2});
  run(busy, signal, fft(signal));
  EXPECT_TRUE(Graph(stream, [&] { evict_everything(other); }).is_valid());
  EXPECT_EQ(get_complex(signal, {1}), Complex(-1));
}

}  // namespace
}  // namespace matc_test

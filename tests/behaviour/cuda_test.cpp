// Sharing streams, devices and memory with a program's own CUDA code.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "support/child.h"
#include "support/driver.h"
#include "support/harness.h"

namespace matc_test {
namespace {

using Floats = std::vector<float>;

class Cuda : public Behaviour {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
  }
};

#define SKIP_ON_A_GPU() SKIP_UNLESS(on_simulator(), "only plain memory is tested on a real GPU")
#define SKIP_WITH_ONE_DEVICE() SKIP_UNLESS(device_count() > 1, "there is one device")

TEST_F(Cuda, ARunIsOrderedInTheCallersStream) {
  const Stream stream;
  const Allocation memory(Allocation::on_device, 3);
  const Scope scope;
  const Expr t = wrap(memory.floats(), MC_F32, {3}, MC_ON_DEVICE);
  stream.upload(memory.floats(), {1, 2, 3});
  const Meter meter;
  run(stream, t, t + 1);
  EXPECT_EQ(stream.download(memory.floats(), 3), Floats({2, 3, 4}));
  EXPECT_EQ(meter().bytes_transferred, 0U);
}

TEST_F(Cuda, ARunOnlyEnqueuesAndSyncWaits) {
  SKIP_UNLESS(on_simulator(), "only the simulator holds work back until it is awaited");
  const Stream stream;
  const Allocation memory(Allocation::pinned, 3);
  const Scope scope;
  const Expr t = wrap(memory.floats(), MC_F32, {3}, MC_PINNED);
  run(stream, t, 1);  // Loading the kernel may wait.
  sync(stream);
  run(stream, t, 2);
  EXPECT_EQ(memory.floats()[0], 1);
  EXPECT_EQ(sync(stream), MC_OK);
  EXPECT_EQ(memory.floats()[0], 2);
}

TEST_F(Cuda, ThreadsOnOtherExecutorsMayWriteOtherSlicesOfOneTensor) {
  const Stream first, second;
  for (const mc_exec other : {static_cast<mc_exec>(second), mc_host()}) {
    const Expr t = owned::blank(MC_F32, {2, 4});
    const auto count_up = [t](mc_exec exec, int row) {
      for (int i = 0; i < 300; i++) {
        const Scope scope;
        run_all(exec, {add_assign(index(t, 0, row), row + 1)});
      }
    };
    std::thread thread(count_up, static_cast<mc_exec>(first), 0);
    count_up(other, 1);
    thread.join();
    EXPECT_HOLDS(t, 300, 300, 300, 300, 600, 600, 600, 600);
    release(t);
  }
}

TEST_F(Cuda, ALentPinnedTensorIsWrittenBackLikeAnyOther) {
  SKIP_ON_A_GPU();
  const Expr t = blank(MC_F32, {3}, MC_PINNED);
  const float *lent = data<float>(t);
  for (const float value : {7.0F, 8.0F}) {
    run(t, value);
    EXPECT_EQ(lent[2], value);
  }
}

TEST_F(Cuda, ManagedMemoryOverlapsAPlainWrapOfIt) {
  SKIP_ON_A_GPU();
  const Expr t = blank(MC_F32, {3}, MC_MANAGED), copy = blank(MC_F32, {3});
  run_all({assign(t, 7), assign(copy, wrap(data<float>(t), MC_F32, {3}))});
  EXPECT_HOLDS(copy, 7, 7, 7);
  EXPECT_HOLDS(t, 7, 7, 7);
}

TEST_F(Cuda, AStreamMayBeDestroyedWithItsWorkInFlight) {
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3}), square = counting(MC_F32, {2, 2});
  const Expr signal = tensor(MC_C64, {2}, {1, 2});
  for (int round = 0; round < 2; round++) {
    const Stream stream;
    run(stream, t, t + 1);
    run(stream, square, matmul(square, square));
    run(stream, signal, fft(signal));
  }
  EXPECT_VALUES(t + 1, 4, 5, 6);
  EXPECT_HOLDS(square, 22, 39, 78, 139);
  EXPECT_EQ(get_complex(signal, {1}), Complex(4));
}

TEST_F(Cuda, TwoStreamsAreOrderedByTheTensorsTheyShare) {
  const Stream first, second;
  const Expr t = blank(MC_F32, {3}), seen = blank(MC_F32, {3});
  run(first, t, 1);
  run(second, seen, t + 1);
  run(first, t, 10);
  run(second, t, t + 1);
  EXPECT_HOLDS(t, 11, 11, 11);
  EXPECT_HOLDS(seen, 2, 2, 2);
}

TEST_F(Cuda, TwoStreamsDoNotShareTemporaries) {
  const Stream first, second;
  const Expr a = counting(MC_F32, {2, 2}), b = tensor(MC_F32, {2, 2}, {4, 5, 6, 7});
  for (int round = 0; round < 2; round++) {
    run(first, a, a + transpose(a));
    run(second, b, b + transpose(b));
  }
  EXPECT_HOLDS(b, 16, 22, 22, 28);
  EXPECT_HOLDS(a, 0, 6, 6, 12);
}

TEST_F(Cuda, MatcLeavesTheThreadsContextAsItFoundIt) {
  std::thread([] {
    EXPECT_VALUES(tensor(MC_F32, {3}, {1, 2, 3}) + 1, 2, 3, 4);
    EXPECT_FALSE(has_current_context());
  }).join();
}

TEST_F(Cuda, AThreadKeepsItsContextWhateverTheStreamsDevice) {
  for (int device = 0; device < device_count(); device++) {
    const Stream stream(device);
    EXPECT_TRUE(keeps_thread_state(0, [&] {
      const Scope scope;
      const Expr t = counting(MC_F32, {2, 2}), signal = tensor(MC_C64, {2}, {1, 2});
      run(stream, t, matmul(t, t));
      run(stream, signal, fft(signal));
      EXPECT_HOLDS(t, 2, 3, 6, 11);
      EXPECT_EQ(get_complex(signal, {0}), Complex(3));
    }));
  }
}

TEST_F(Cuda, AnExecutorsDeviceIsItsStreams) {
  SKIP_WITH_ONE_DEVICE();
  for (const int device : {0, 1}) {
    const Stream stream(device);
    const Expr t = eval(stream, ones(MC_F32, {3}));
    const Meter meter;
    EXPECT_EQ(device_of(device_data(stream, t)), device);
    EXPECT_EQ(meter().bytes_transferred, 0U);
  }
}

TEST_F(Cuda, ATensorHasASideOnEachDeviceThatUsesIt) {
  SKIP_WITH_ONE_DEVICE();
  const Stream first(0), second(1);
  const uint64_t start = mc_stats().live_bytes;
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3});
  for (int round = 0; round < 2; round++) {
    run(first, t, t + 1);
    run(second, t, t + 1);
  }
  EXPECT_EQ(mc_stats().live_bytes - start, 3 * sizeof(float[3]));
  EXPECT_EQ(item(sum(t)), 18);
}

TEST_F(Cuda, AnotherDevicesMemoryIsStaged) {
  SKIP_WITH_ONE_DEVICE();
  const Stream owner(1), other(0);
  const Allocation memory(Allocation::on_device, 3, 1);
  const Scope scope;
  const Expr t = wrap(memory.floats(), MC_F32, {3}, MC_ON_DEVICE);
  owner.upload(memory.floats(), {1, 2, 3});
  run(other, t, t + 1);
  EXPECT_EQ(owner.download(memory.floats(), 3), Floats({2, 3, 4}));
}

TEST_F(Cuda, DeviceMemoryIsStagedForTheHost) {
  const Stream stream;
  const Allocation memory(Allocation::on_device, 4);
  const Scope scope;
  const Expr even = wrap(memory.floats(), MC_F32, {2}, {MC_ON_DEVICE, MC_STRIDES(2)});
  stream.upload(memory.floats(), {1, 2, 3, 4});
  run(mc_host(), even, even + 10);
  EXPECT_EQ(stream.download(memory.floats(), 4), Floats({11, 2, 13, 4}));
  stream.upload(memory.floats(), {5, 6, 7, 8});
  EXPECT_EQ(get(even, {1}), 7);
  EXPECT_EQ(data<float>(even), nullptr);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "on a device"));
}

TEST_F(Cuda, FreeingAWrapperWaitsForWorkInFlight) {
  const Stream worker, reader;
  const Allocation memory(Allocation::on_device, 3);
  const Expr t = owned::wrap(memory.floats(), MC_F32, {3}, MC_ON_DEVICE);
  run(worker, t, 7);
  release(t);
  EXPECT_EQ(reader.download(memory.floats(), 3), Floats({7, 7, 7}));
}

TEST_F(Cuda, WritesThroughALentDevicePointerAreAlwaysSeen) {
  const Stream stream;
  const Expr t = tensor(MC_F32, {3}, {1, 2, 3});
  void *saved = device_data(stream, t);
  EXPECT_FALSE(is_managed(saved));
  EXPECT_EQ(stream.download(saved, 3), Floats({1, 2, 3}));
  for (const float value : {10.0F, 20.0F}) {
    stream.upload(saved, {value});
    EXPECT_HOLDS(t, value, 2, 3);
  }
  run(mc_host(), t, t + 1);
  EXPECT_EQ(stream.download(saved, 3), Floats({21, 3, 4}));
  EXPECT_EQ(data<float>(t), nullptr);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "mc_data_done"));
  stream.upload(saved, {30});
  data_done(t);
  EXPECT_EQ(data<float>(t)[0], 30);
}

TEST_F(Cuda, PinnedAndManagedMemoryIsUsedInPlace) {
  SKIP_ON_A_GPU();
  for (const Allocation::Kind kind : {Allocation::pinned, Allocation::managed}) {
    const Allocation memory(kind, 3);
    const Scope scope;
    const mc_opt option = kind == Allocation::pinned ? MC_PINNED : MC_MANAGED;
    const Expr t = wrap(memory.floats(), MC_F32, {3}, option);
    const Meter meter;
    run(mc_host(), t, 1);
    run(t, t + 1);
    run(mc_host(), t, t + 1);
    EXPECT_EQ(memory.floats()[2], 3);
    EXPECT_EQ(meter().bytes_transferred, 0U);
  }
}

TEST_F(Cuda, ManagedMemoryIsOptIn) {
  SKIP_ON_A_GPU();
  const Expr t = eval(ones(MC_F32, {3}), MC_MANAGED);
  const float *pointer = data<float>(t);
  EXPECT_TRUE(is_managed(pointer));
  EXPECT_EQ(pointer[2], 1);
  EXPECT_EQ(device_data(executor(), t), pointer);
}

TEST_F(Cuda, WrapChecksWhatKindOfMemoryItIsGiven) {
  float on_host[3] = {};
  const Allocation memory(Allocation::on_device, 3);
  owned::wrap(on_host, MC_F32, {3}, MC_ON_DEVICE);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "not device memory"));
  owned::wrap(memory.floats(), MC_F32, {3}, MC_PINNED);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "use MC_ON_DEVICE"));
}

TEST_F(Cuda, MemoryThatWasFreedServesLaterTensors) {
  SKIP_UNLESS(on_simulator(), "only the simulator's memory can be made small");
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_MEMORY=8M"});
    return;
  }
  constexpr int64_t five_mebibytes = (5 << 20) / sizeof(float);
  const Expr first = owned::eval(ones(MC_F32, {five_mebibytes}));
  const Expr second = blank(MC_F32, {five_mebibytes});
  run(second, 2);
  EXPECT_TRUE(failed_with(MC_ERROR_MEMORY, "memory"));
  EXPECT_EQ(get(second, {-1}), 0);
  release(first);
  EXPECT_EQ(run(second, 2), MC_OK);
  EXPECT_EQ(get(second, {-1}), 2);
}

TEST_F(Cuda, NoRoomForTemporariesLeavesTheDestinationAndCanBeCured) {
  SKIP_UNLESS(on_simulator(), "only the simulator's memory can be made small");
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_MEMORY=160K"});
    return;
  }
  const Stream stream, other;
  const Expr t = counting(MC_F32, {128, 128});
  const Expr ballast = owned::eval(other, ones(MC_F32, {128, 128}));
  run(stream, t, t + transpose(t));
  EXPECT_TRUE(failed_with(MC_ERROR_MEMORY, "out of device memory for 65536 bytes"));
  EXPECT_EQ(get(t, {0, 1}), 1);
  release(ballast);
  EXPECT_EQ(run(stream, t, t + transpose(t)), MC_OK);
  EXPECT_EQ(get(t, {0, 1}), 129);
}

TEST_F(Cuda, ATensorLargerThanTheDeviceIsAnErrorThatDoesNotLast) {
  run(blank(MC_F32, {int64_t{1} << 40}), 1);
  EXPECT_TRUE(failed_with(MC_ERROR_MEMORY, "out of device memory"));
  EXPECT_VALUES(tensor(MC_F32, {3}, {1, 2, 3}) + 1, 2, 3, 4);
}

TEST_F(Cuda, AFaultSurfacesAtTheNextSyncWithCudasMessage) {
  if (!is_child()) {
    run_child({"MATC_SIMULATOR_ABORT=0"});
    return;
  }
  const Stream stream;
  const Allocation memory(Allocation::on_device, 1);
  const Expr wild =
      wrap(memory.floats(), MC_F32, {2}, {MC_ON_DEVICE, MC_STRIDES(int64_t{1} << 40)});
  const Expr t = blank(MC_F32, {2});
  // A GPU may get to the fault before the run's last call to the driver.
  if (run(stream, t, wild + 1) != MC_OK) {
    EXPECT_FALSE(on_simulator());
    take_errors();
  }
  EXPECT_EQ(sync(stream), MC_ERROR_DEVICE);
  EXPECT_TRUE(failed_with(MC_ERROR_DEVICE,
                          "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)"));
  run(mc_host(), blank(MC_F32, {2}), 1);
  EXPECT_TRUE(take_errors().empty());
  std::fflush(stdout);
  std::_Exit(HasFailure() ? 1 : 0);  // Nothing on the device can be cleaned up any more.
}

}  // namespace
}  // namespace matc_test

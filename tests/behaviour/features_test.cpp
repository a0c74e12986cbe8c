// What mc_device_info reports, what kernels are told, and turning features off.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "support/child.h"
#include "support/driver.h"
#include "support/harness.h"

namespace matc_test {
namespace {

using DeviceInfo = Behaviour;
using Features = Behaviour;

constexpr uint64_t cuda_features = MC_FEATURE_WARP_SHUFFLE | MC_FEATURE_MEMORY_POOLS |
                                   MC_FEATURE_F16_CONVERSION | MC_FEATURE_BF16_CONVERSION |
                                   MC_FEATURE_F64_ATOMICS;

uint64_t features() { return mc_device_info(executor()).features; }

std::vector<uint64_t> every_feature() {
  std::vector<uint64_t> known;
  for (uint64_t bit = 1; bit != 0; bit <<= 1) {
    if (mc_feature_name(bit)) known.push_back(bit);
  }
  return known;
}

std::string macro_of(uint64_t feature) {
  std::string name = mc_feature_name(feature);
  std::transform(name.begin(), name.end(), name.begin(), toupper);
  return "MC_HAS_" + name;
}

// In a child this prints the features, and its parent reads them with features_with.
bool tells_its_features() {
  if (is_child()) std::cout << "features: " << features() << "\n";
  return is_child();
}

uint64_t features_with(const std::vector<std::string> &settings) {
  const std::string output = run_child(settings), label = "features: ";
  return std::stoull(output.substr(output.find(label) + label.size()));
}

void convert_halves() {
  const Expr x = tensor(MC_F32, {4}, {2049, 2051, -257, -NAN});
  EXPECT_VALUES(eval(cast(x, MC_F16)) * 1, 2048, 2052, -257, NAN);
  EXPECT_VALUES(eval(cast(x, MC_BF16)) * 1, 2048, 2048, -256, NAN);
  for (const mc_dtype half : {MC_F16, MC_BF16}) {
    EXPECT_VALUES(operate("signbit", {eval(cast(x, half))}), 0, 0, 1, 1);
  }
}

TEST_F(DeviceInfo, DescribesTheHost) {
  const mc_device_properties info = mc_device_info(mc_host());
  EXPECT_EQ(info.status, MC_OK);
  EXPECT_EQ(info.kind, MC_EXEC_HOST);
  const std::string model = run_program({}, {"grep", "-m1", "^model name", "/proc/cpuinfo"}).output;
  EXPECT_STRNE(info.name, "");
  EXPECT_TRUE(model.empty() || contains(model, std::string(": ") + info.name + "\n")) << info.name;
  EXPECT_EQ(info.memory_bytes, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  EXPECT_EQ(info.warp_size, 0);
  EXPECT_EQ(info.features & cuda_features, 0U);
  EXPECT_TRUE(contains(explain(blank(MC_F32, {1000}) + 1, mc_host()),
                       "#define LANES " + std::to_string(info.vector_bytes / 4) + "\n"));
  if (is_child()) {
    EXPECT_EQ(info.cores, 3);
    EXPECT_EQ(info.vector_bytes, 16);
  } else {
    run_child({"OMP_NUM_THREADS=3", "MATC_VECTOR_BITS=128"});
  }
}

TEST_F(DeviceInfo, DescribesTheGpuOfEachStream) {
  SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
  for (int device = 0; device < device_count(); device++) {
    const Stream stream(device);
    const mc_device_properties info = mc_device_info(stream.handle());
    EXPECT_EQ(info.kind, MC_EXEC_CUDA);
    EXPECT_EQ(info.index, device);
    EXPECT_EQ(info.warp_size, 32);
    EXPECT_EQ(info.vector_bytes, 0);
    EXPECT_EQ(info.features & ~cuda_features, 0U);
    EXPECT_TRUE(info.features & MC_FEATURE_WARP_SHUFFLE);
    EXPECT_GT(info.cores, 0);
    EXPECT_GT(info.memory_bytes, 1U << 30);
    EXPECT_STRNE(info.name, "");
  }
}

TEST_F(DeviceInfo, FollowsWhatTheDriverSays) {
  SKIP_UNLESS(on_simulator(), "only the simulated device can be changed");
  if (!is_child()) {
    EXPECT_EQ(features(), cuda_features);
    run_child({"MATC_SIMULATOR_ARCHITECTURE=75", "MATC_SIMULATOR_POOLS=0",
               "MATC_SIMULATOR_MULTIPROCESSORS=5", "MATC_SIMULATOR_MEMORY=3G"});
    return;
  }
  const mc_device_properties info = mc_device_info(executor());
  EXPECT_STREQ(info.name, "matc simulated device 0");
  EXPECT_EQ(info.cores, 5);
  EXPECT_EQ(info.memory_bytes, 3ULL << 30);
  EXPECT_EQ(info.features,
            MC_FEATURE_WARP_SHUFFLE | MC_FEATURE_F16_CONVERSION | MC_FEATURE_F64_ATOMICS);
  convert_halves();  // NVRTC would refuse the bf16 instruction.
}

TEST_F(DeviceInfo, WithoutADriverNamesWhatIsMissing) {
  SKIP_UNLESS(!has_driver(), "there is a driver");
  EXPECT_EQ(mc_device_info(mc_cuda(nullptr)).status, MC_ERROR_UNAVAILABLE);
  EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE,
                          MATC_TEST_HAS_CUDA ? "libcuda.so.1" : "without the CUDA toolkit"));
}

TEST_F(Features, EachBitHasAName) {
  EXPECT_EQ(every_feature().size(), 15U);
  EXPECT_STREQ(mc_feature_name(MC_FEATURE_AVX512), "avx512");
  EXPECT_STREQ(mc_feature_name(MC_FEATURE_WARP_SHUFFLE), "warp_shuffle");
  EXPECT_EQ(mc_feature_name(0), nullptr);
  EXPECT_EQ(mc_feature_name(MC_FEATURE_AVX | MC_FEATURE_AVX2), nullptr);
}

TEST_F(Features, TheInterpreterHasNone) {
  SKIP_UNLESS(!has_compiler(), "there is a compiler");
  EXPECT_EQ(features(), 0U);
}

#ifdef __x86_64__
TEST_F(Features, OnTheHostAreThoseThatTheCompilerCanUse) {
  SKIP_UNLESS(!on_cuda() && has_compiler(), "no host kernel is compiled");
  if (tells_its_features()) return;
  EXPECT_EQ((features() & MC_FEATURE_AVX2) != 0, __builtin_cpu_supports("avx2") != 0);
  const uint64_t oldest = MC_FEATURE_SSE2 | MC_FEATURE_STREAMING_STORES | MC_FEATURE_LIBMVEC;
  const uint64_t sandy_bridge = oldest | MC_FEATURE_SSE4_1 | MC_FEATURE_AVX;
  const uint64_t haswell = sandy_bridge | MC_FEATURE_AVX2 | MC_FEATURE_FMA | MC_FEATURE_F16C;
  EXPECT_EQ(features_with({"MATC_CC=cc -march=x86-64"}), oldest);
  EXPECT_EQ(features_with({"MATC_CFLAGS=-march=sandybridge"}), sandy_bridge);
  EXPECT_EQ(features_with({"MATC_CFLAGS=-march=skylake-avx512"}), haswell | MC_FEATURE_AVX512);
  EXPECT_EQ(features_with({"MATC_CFLAGS=-march=skylake-avx512 -mno-fma"}),
            haswell & ~MC_FEATURE_FMA);
  // What depends on a feature goes with it, whatever the options ask for.
  EXPECT_EQ(features_with({"MATC_CFLAGS=-march=skylake-avx512", "MATC_DISABLE=avx"}),
            oldest | MC_FEATURE_SSE4_1);
  EXPECT_EQ(features_with({"MATC_CFLAGS=--no-such-option"}), 0U);
}
#endif

TEST_F(Features, TheSettingTurnsEachOff) {
  SKIP_UNLESS(has_compiler(), "the interpreter has no features");
  if (tells_its_features()) return;
  const uint64_t all = features();
  for (const uint64_t feature : every_feature()) {
    if (!(all & feature)) continue;
    const std::string name = mc_feature_name(feature);
    EXPECT_EQ(features_with({"MATC_DISABLE=" + name}) & (feature | ~all), 0U) << name;
  }
  EXPECT_EQ(features_with({"MATC_DISABLE=all"}), 0U);
  EXPECT_EQ(features_with({"MATC_DISABLE= libmvec,WARP_SHUFFLE  memory_pools,"}),
            all & ~(MC_FEATURE_LIBMVEC | MC_FEATURE_WARP_SHUFFLE | MC_FEATURE_MEMORY_POOLS));
}

// An entry of the disk cache ends with its key, and that with the source that was compiled.
TEST_F(Features, EveryKernelDefinesEveryMacro) {
  SKIP_UNLESS(has_compiler(), "nothing is compiled");
  if (is_child()) {
    const Meter meter;
    EXPECT_VALUES(tensor(MC_F32, {2}, {1, 2}) + 1, 2, 3);
    EXPECT_EQ(meter().compilations, 1U);
    return;
  }
  for (const bool disabled : {false, true}) {
    const FreshCache cache;
    run_child({cache.setting(), disabled ? "MATC_DISABLE=all" : "MATC_DISABLE="});
    const std::string entry = cache.contents();
    EXPECT_EQ(
        occurrences(entry, on_cuda() ? "#define MC_TARGET_HOST 0\n#define MC_TARGET_CUDA 1\n"
                                     : "#define MC_TARGET_HOST 1\n#define MC_TARGET_CUDA 0\n"),
        on_simulator() ? 2U : 1U);  // The simulator keeps the source in the CUBIN too.
    const uint64_t on = disabled ? 0 : features();
    for (const uint64_t feature : every_feature()) {
      const std::string line = "#define " + macro_of(feature) + (on & feature ? " 1\n" : " 0\n");
      EXPECT_NE(occurrences(entry, line), 0U) << line;
      if (disabled) {
        EXPECT_EQ(occurrences(entry, "#define " + macro_of(feature) + " 1"), 0U) << line;
      }
    }
  }
}

TEST_F(Features, AKernelWithAFeatureDoesNotServeWhenItIsOff) {
  SKIP_UNLESS(has_compiler(), "nothing is compiled");
  if (is_child()) {
    const Meter meter;
    EXPECT_VALUES(cast(cast(tensor(MC_F32, {2}, {1, 2049}), MC_F16), MC_F32), 1, 2048);
    std::cout << meter().compilations << " compilations\n";
    return;
  }
  const FreshCache cache;
  const std::string off = on_cuda() ? "MATC_DISABLE=f16_conversion" : "MATC_DISABLE=sse2,neon";
  EXPECT_TRUE(contains(run_child({cache.setting()}), "\n1 compilations"));
  EXPECT_TRUE(contains(run_child({cache.setting(), off}), "\n1 compilations"));
  EXPECT_TRUE(contains(run_child({cache.setting(), off}), "\n0 compilations"));
}

TEST_F(Features, HalvesConvertAlikeWithAndWithoutThem) { convert_halves(); }

TEST_F(Features, WithoutMemoryPoolsThePlainAllocatorServes) {
  SKIP_UNLESS(on_simulator(), "only the simulator tells which calls were made");
  if (is_child()) {
    EXPECT_VALUES(tensor(MC_F32, {2}, {1, 2}) + 1, 2, 3);
    return;
  }
  EXPECT_TRUE(contains(run_child({"MATC_SIMULATOR_TRACE=1"}), "cuMemAllocFromPoolAsync"));
  const std::string calls = run_child({"MATC_SIMULATOR_TRACE=1", "MATC_DISABLE=memory_pools"});
  EXPECT_EQ(occurrences(calls, "cuMemPool") + occurrences(calls, "FromPool"), 0U) << calls;
  EXPECT_TRUE(contains(calls, "cuMemAlloc"));
}

TEST_F(Features, AnUnknownNameIsAnError) {
  if (!is_child()) {
    // A CUDA executor would fail before any test began.
    run_child({"MATC_DISABLE=avx2,avx3", "MATC_EXECUTOR=host"});
    return;
  }
  const Expr t = tensor(MC_F32, {2}, {1, 2});
  run(t, t + 1);
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "MATC_DISABLE has 'avx3'"));
  EXPECT_TRUE(contains(mc_last_error(), " avx2 "));
  EXPECT_TRUE(contains(mc_last_error(), " bf16_conversion"));
  EXPECT_HOLDS(t, 1, 2);
  mc_device_info(mc_host());
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "MATC_DISABLE has 'avx3'"));
  if (sync(mc_cuda(nullptr)) != MC_ERROR_UNAVAILABLE) {
    EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "MATC_DISABLE has 'avx3'"));
  }
  take_errors();
}

}  // namespace
}  // namespace matc_test

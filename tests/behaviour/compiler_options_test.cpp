// MATC_CFLAGS and MATC_NVRTC_FLAGS.
#include <cstdlib>
#include <iostream>

#include "support/child.h"
#include "support/harness.h"

namespace matc_test {
namespace {

using CompilerOptions = Behaviour;

std::string options(const std::string &words) {
  return (on_cuda() ? "MATC_NVRTC_FLAGS=" : "MATC_CFLAGS=") + words;
}

TEST_F(CompilerOptions, AChangedValueRecompiles) {
  SKIP_UNLESS(has_compiler(), "nothing is compiled");
  if (is_child()) {
    const Meter meter;
    EXPECT_VALUES(tensor(MC_F32, {2}, {1, 2}) + 1, 2, 3);
    std::cout << meter().compilations << " compilations\n";
    return;
  }
  const FreshCache cache;
  const auto with = [&](const std::string &setting) {
    return run_child({cache.setting(), setting});
  };
  EXPECT_TRUE(contains(with(options("-DFIRST_NAME=1 -DSECOND_NAME")), "\n1 compilations"));
  EXPECT_TRUE(contains(with(options(" -DFIRST_NAME=1\t -DSECOND_NAME ")), "\n0 compilations"));
  EXPECT_TRUE(contains(with(options("-DFIRST_NAME=2 -DSECOND_NAME")), "\n1 compilations"));
  EXPECT_TRUE(contains(with(options("")), "\n1 compilations"));
  EXPECT_TRUE(
      contains(with(on_cuda() ? "MATC_CFLAGS=-DFIRST_NAME" : "MATC_NVRTC_FLAGS=-DFIRST_NAME"),
               "\n0 compilations"));
}

// The square is 1 + 2^-11 + 2^-24, whose last term survives only in a fused multiply-add.
TEST_F(CompilerOptions, ReachTheCompilerAndOverrideMatcs) {
  SKIP_UNLESS(on_cuda() || mc_device_info(mc_host()).features & MC_FEATURE_FMA,
              "kernels have no fused multiply-add");
  const Expr x = tensor(MC_F32, {1}, {1 + 0x1p-12}), y = tensor(MC_F32, {1}, {-1 - 0x1p-11});
  EXPECT_VALUES(x * x + y, is_child() ? 0x1p-24 : 0);
  if (is_child()) return;
  run_child({options(on_cuda() ? "-DFIRST_NAME --fmad=true" : "-DFIRST_NAME -ffp-contract=fast")});
  if (on_cuda()) run_child({options("-fmad=true")});
}

TEST_F(CompilerOptions, AreNotSeenByAShell) {
  SKIP_UNLESS(has_compiler(), "nothing is compiled");
  if (is_child()) {
    EXPECT_VALUES(tensor(MC_F32, {2}, {1, 2}) + 1, 2, 3);
    return;
  }
  const std::string words = "-DFIRST_NAME=$HOME;( -DSECOND_NAME=*>|";
  EXPECT_TRUE(contains(run_child({FreshCache().setting(), "MATC_VERBOSE=1", options(words)}),
                       " " + words + " "));
}

TEST_F(CompilerOptions, ABadOneOnTheHostIsReportedAndKernelsAreInterpreted) {
  SKIP_UNLESS(!on_cuda() && !has_compiler(), "only this configuration may interpret kernels");
  if (is_child()) {
    ASSERT_EQ(setenv("MATC_CC", "cc", 1), 0);
    const Meter meter;
    EXPECT_VALUES(tensor(MC_F32, {2}, {1, 2}) + 1, 2, 3);
    EXPECT_EQ(meter().interpreted, 1U);
    ASSERT_EQ(setenv("MATC_CC", "no-such-compiler", 1), 0);
    return;
  }
  const std::string output = run_child({options("-O1 --no-such-option")});
  EXPECT_TRUE(contains(output, "will be interpreted"));
  EXPECT_TRUE(contains(output, "'cc' with MATC_CFLAGS '-O1 --no-such-option' failed"));
  EXPECT_GE(occurrences(output, "--no-such-option"), 2U) << "the compiler's own words are missing";
}

TEST_F(CompilerOptions, ABadOneOnCudaIsAnError) {
  SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
  if (!is_child()) {
    run_child();
    return;
  }
  const Expr t = tensor(MC_F32, {2}, {1, 2});
  const auto run_with = [&](const char *words) {
    setenv("MATC_NVRTC_FLAGS", words, 1);
    run(t, t + 1);
  };
  run_with("--no-such-option");
  EXPECT_TRUE(failed_with(MC_ERROR_COMPILE, "with MATC_NVRTC_FLAGS '--no-such-option'"));
  EXPECT_GE(occurrences(mc_last_error(), "--no-such-option"), 2U) << mc_last_error();
  run_with("-arch=sm_75");
  EXPECT_TRUE(failed_with(MC_ERROR_VALUE, "may not name an architecture"));
  run_with("--dlink-time-opt");
  EXPECT_TRUE(failed_with(MC_ERROR_COMPILE, "no code that a GPU can load"));
  run_with("");
  EXPECT_HOLDS(t, 2, 3);
}

}  // namespace
}  // namespace matc_test

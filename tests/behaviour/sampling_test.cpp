// cuRAND's generators beside streams, graphs and a missing library. tests/numpy has their values.
#include <dlfcn.h>

#include <filesystem>

#include "support/capture.h"
#include "support/child.h"

namespace matc_test {
namespace {

using Sampling = Behaviour;
using SamplingOnCuda = Capture;

mc_expr poisson(int seed) { return mc_poisson(MC_U32, 50, MC_SHAPE(64), MC_SEED(seed)); }

bool has_curand() {
  mc_run(mc_host(), blank(MC_U32, {64}), poisson(0));
  const std::vector<Error> errors = take_errors();
  return errors.empty() || errors[0].status != MC_ERROR_UNAVAILABLE;
}

TEST_F(SamplingOnCuda, StreamsTakeTurnsWithAGenerator) {
  SKIP_UNLESS(has_curand(), "cuRAND is missing");
  const Expr first = blank(MC_U32, {64}), second = blank(MC_U32, {64});
  {
    const Stream one, other;
    run(one, first, poisson(1));
    run(other, second, poisson(2));
  }
  const Values in_one = contents(first), in_other = contents(second);
  EXPECT_TRUE(same_values(in_one, values(poisson(1))));
  EXPECT_TRUE(same_values(in_other, values(poisson(2))));
  EXPECT_NE(in_one, in_other);
}

TEST_F(SamplingOnCuda, ACaptureIsRefusedAndNotSpoiled) {
  SKIP_UNLESS(has_curand(), "cuRAND is missing");
  const Expr t = blank(MC_U32, {64});
  const Stream stream;
  run(stream, t, poisson(1));
  const Graph graph(stream, [&] {
    run(stream, t, poisson(1));
    EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "cuRAND may allocate and wait"));
  });
  ASSERT_TRUE(graph.is_valid());
  EXPECT_EQ(graph.nodes(), 0U);
}

// matc itself stands in for a cuRAND that lacks the functions.
TEST_F(Sampling, AnUnusableLibraryIsNamed) {
  SKIP_UNLESS(!on_cuda(), "the simulator needs the library path for itself");
  if (is_child()) {
    const Expr t = tensor(MC_U32, {2}, {7, 8});
    run(mc_host(), t, mc_poisson(MC_U32, 3, MC_SHAPE(2)));
    EXPECT_TRUE(failed_with(MC_ERROR_UNAVAILABLE, "cuRAND"));
    EXPECT_HOLDS(t, 7, 8);
    return;
  }
  Dl_info library;
  ASSERT_TRUE(dladdr(mc_status_name(MC_OK), &library));
  const FreshCache folder;
  std::filesystem::create_symlink(std::filesystem::absolute(library.dli_fname),
                                  folder.folder() + "/libcurand.so.10");
  run_child({"LD_LIBRARY_PATH=" + folder.folder()});
}

}  // namespace
}  // namespace matc_test

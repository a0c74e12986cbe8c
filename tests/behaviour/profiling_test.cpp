// What a profiler sees through NVTX. tests/profiler is one that prints it.
#include <sstream>

#include "support/child.h"
#include "support/harness.h"

#ifndef MATC_TEST_PROFILER
#define MATC_TEST_PROFILER ""
#endif

namespace matc_test {
namespace {

using Profiling = Behaviour;
using Lines = std::vector<std::string>;

constexpr int line_of_the_run = __LINE__ + 1;
void run_stages(mc_tensor t) { mc_run(executor(), t, mc_matmul(mc_add(t, 1), t)); }

TEST_F(Profiling, EachStageIsARangeNamedAfterTheUsersLine) {
  SKIP_UNLESS(on_cuda(), "the executor is not CUDA");
  SKIP_UNLESS(*MATC_TEST_PROFILER, "the CUDA toolkit has no NVTX header");
  const Expr t = counting(MC_F32, {2, 2});
  if (is_child()) {
    run_stages(t);
    EXPECT_HOLDS(t, 4, 7, 8, 15);
    return;
  }
  Lines expected, seen;
  std::istringstream stages(explain(assign(t, matmul(t + 1, t))));
  const std::string site = __FILE__ ":" + std::to_string(line_of_the_run) + ": ";
  for (std::string line; std::getline(stages, line);) {
    if (line.rfind("stage ", 0) != 0) continue;
    expected.push_back(("push matc: " + site).append(line));
    expected.emplace_back("pop matc");
  }
  std::istringstream output(run_child({"NVTX_INJECTION64_PATH=" MATC_TEST_PROFILER}));
  for (std::string line; std::getline(output, line);) {
    if (line.rfind("push matc", 0) == 0 || line.rfind("pop matc", 0) == 0) seen.push_back(line);
  }
  EXPECT_GE(expected.size(), 4U);
  EXPECT_EQ(seen, expected);
}

}  // namespace
}  // namespace matc_test

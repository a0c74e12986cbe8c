// Cache hints and the prefetch kernel, in the PTX that NVRTC writes for four generations of GPU.

#include "architectures/nvrtc.h"
#include "support/harness.h"

namespace matc_test {
namespace {

class CacheOperators : public Behaviour, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(nvrtc_knows(GetParam()), "this NVRTC does not compile for that GPU");
  }

  static std::string ptx_of(const std::string &source) {
    const Compiled kernel = compile_kernel(source, GetParam());
    EXPECT_TRUE(kernel.succeeded) << kernel.log << source;
    EXPECT_FALSE(contains(kernel.ptx, "ld.local")) << source;
    return kernel.ptx;
  }
  static std::string ptx_of(Expr statement) {
    return ptx_of(kernels_in(explain(statement, mc_cuda(nullptr))).at(0));
  }
};

TEST_P(CacheOperators, PacketsKeepTheirWidth) {
  const auto copy = [](const mc_opt &hint) {
    return assign(mc_hint(blank(MC_F32, {1 << 20}), hint), mc_hint(blank(MC_F32, {1 << 20}), hint));
  };
  const std::string ptx =
      ptx_of(together({copy(MC_CACHED), copy(MC_L1(MC_STREAMING)), copy(MC_STREAMING)}));
  for (const char *access : {"ld.global.ca.v4", "ld.global.cg.v4", "ld.global.cs.v4",
                             "st.global.wb.v4", "st.global.cg.v4", "st.global.cs.v4"}) {
    EXPECT_TRUE(contains(ptx, access));
  }
  EXPECT_FALSE(contains(ptx, "ld.global.nc"));
}

TEST_P(CacheOperators, LoadsAndStoresOfBlocksHaveTheirOwn) {
  const std::string ptx = ptx_of(
      assign(mc_block(blank(MC_U8, {99, 99}), MC_AT(1, 1), MC_SHAPE(9, 9), MC_L1(MC_STREAMING)),
             mc_block(blank(MC_F16, {99, 99}), MC_AT(1, 1), MC_SHAPE(9, 9), MC_STREAMING)));
  EXPECT_TRUE(contains(ptx, "ld.global.cs.u16"));
  EXPECT_TRUE(contains(ptx, "st.global.cg.u8"));
}

TEST_P(CacheOperators, ThePrefetchKernelKeepsItsLoad) {
  EXPECT_TRUE(contains(ptx_of("#include \"kernels/cuda/prefetch.h\"\n"), "ld.volatile.global"));
}

INSTANTIATE_TEST_SUITE_P(Of, CacheOperators, testing::Values(75, 80, 90, 120),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace matc_test

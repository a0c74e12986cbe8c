// The recursive filters' kernels, as the real NVRTC compiles them.

#include "architectures/nvrtc.h"
#include "support/harness.h"

namespace matc_test {
namespace {

class FilterKernels : public Behaviour, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(nvrtc_knows(GetParam()), "this NVRTC does not compile for that GPU");
  }

  static void expect_in_registers(const std::string &name, bool complex, const std::string &part,
                                  int sections, int order) {
    const std::string source = "#define THREADS 128\n#define IS_COMPLEX " +
                               std::to_string(complex ? 1 : 0) + "\n#define PART " + part +
                               "\n#define SECTIONS " + std::to_string(sections) +
                               "\n#define ORDER " + std::to_string(order) +
                               "\n#include \"kernels/cuda/recurrence_" + name + ".h\"\n";
    const Compiled kernel = compile_kernel(source, GetParam());
    EXPECT_TRUE(kernel.succeeded) << kernel.log << source;
    EXPECT_EQ(kernel.spilled_bytes, 0) << source;
    EXPECT_FALSE(contains(kernel.ptx, "ld.local")) << source;
  }
};

TEST_P(FilterKernels, TheLargestStatesStayInRegisters) {
  expect_in_registers("chunks", true, "f64", 8, 2);
  expect_in_registers("chunks", true, "f64", 1, 16);
  expect_in_registers("chunks", true, "f64", 1, 32);
}

TEST_P(FilterKernels, TheOthersDoNotSpill) {
  for (const char *name : {"powers", "carry", "ring"}) expect_in_registers(name, true, "f64", 1, 0);
}

INSTANTIATE_TEST_SUITE_P(Of, FilterKernels, testing::Values(90), testing::PrintToStringParamName());

}  // namespace
}  // namespace matc_test

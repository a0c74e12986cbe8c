// What NVRTC makes of CUDA kernels for GPUs of four generations. Nothing runs, so tensors can have
// their real sizes and take no memory.

#include <iostream>

#include "architectures/nvrtc.h"
#include "support/harness.h"

extern "C" {
#include "workloads.h"
}

namespace matc_test {
namespace {

class Architectures : public Behaviour, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    Behaviour::SetUp();
    SKIP_UNLESS(nvrtc_knows(GetParam()), "this NVRTC does not compile for that GPU");
  }
};

std::vector<std::string> kernels_of(Expr e) { return kernels_in(explain(e, mc_cuda(nullptr))); }

bool has_128_bit_load(const std::string &ptx) {
  for (const std::string load : {"ld.global.", "ld.global.nc."}) {
    for (const char *shape : {"v4.f32", "v4.b32", "v4.u32", "v2.f64", "v2.b64", "v2.u64"}) {
      if (contains(ptx, load + shape)) return true;
    }
  }
  return false;
}

struct Kind {
  const char *sign;  // in its source
  Expr e;
};

std::vector<Kind> every_kind() {
  const Options by_rows = {MC_AXIS(1), MC_KEEPDIMS};
  const Expr x = blank(MC_F32, {1024, 1024}), wide = blank(MC_F64, {200, 65536});
  const Expr longest = blank(MC_F32, {200, 32768}), bytes = blank(MC_U8, {3000, 1000000});
  const Expr gaps = blank(MC_F32, {4096, 1, 32}) - blank(MC_F32, {256, 32});
  const Expr at = blank(MC_I32, {999});
  return {{"u8x16_by16", blank(MC_U8, {999}) + 1},
          {"#define index i64", bytes + index(bytes, 0, 0)},
          {"f32_to_f16", blank(MC_F16, {999}) * 2},
          {"f32_to_bf16", blank(MC_BF16, {999}) * 2},
          {"philox", random(MC_F64, {999}, {MC_NORMAL, MC_SEED(1)})},
          {"rem_i64", reshape(transpose(blank(MC_I32, {6, 10})), {4, 15})},
          {"if (v", if_then(x > 0, assign(x, 1))},
          {"[64][65]", x + transpose(x)},
          {"[32][33]", transpose(blank(MC_C128, {99, 99})) * 2},
          {"team = blockDim.x", sum(x)},
          {"team = blockDim.x", argmax(blank(MC_I16, {999, 3}), 1)},
          {"team = blockDim.y", prod(blank(MC_C64, {999, 64}), 0)},
          {"__launch_bounds__(1024,", longest - mean(longest, by_rows)},
          {"base += ", wide - max(wide, by_rows)},
          {"[4][4]", sum(gaps * gaps, 2)},
          {"volatile i64", sum(mc_take(x, at, 0), 1)},
          {"atomic_add_f64", mc_scatter(blank(MC_F64, {99}), at, 1, MC_ADD)},
          {"atomic_minimum_f32", mc_scatter(x, at, 1, MC_MIN)}};
}

TEST_P(Architectures, EveryKindOfKernelCompilesWithoutSpills) {
  for (const Kind &kind : every_kind()) {
    EXPECT_TRUE(contains(explain(kind.e, mc_cuda(nullptr)), kind.sign));
    for (const std::string &source : kernels_of(kind.e)) {
      const Compiled kernel = compile_kernel(source, GetParam());
      EXPECT_TRUE(kernel.succeeded) << kernel.log << source;
      EXPECT_EQ(kernel.spilled_bytes, 0) << kernel.log << source;
    }
  }
}

TEST_P(Architectures, ShufflesHaveAFallback) {
  const std::string source = kernels_of(sum(blank(MC_F64, {9, 999}), 1)).at(0);
  EXPECT_TRUE(contains(compile_kernel(source, GetParam()).ptx, "shfl.sync"));
  const Compiled fallback = compile_kernel(source, GetParam(), false);
  EXPECT_TRUE(fallback.succeeded) << fallback.log;
  EXPECT_FALSE(contains(fallback.ptx, "shfl.sync"));
}

Expr build(const workload &work) {
  std::vector<mc_tensor> inputs;
  for (const input &described : work.inputs) {
    mc_shape shape{};
    for (; shape.rank < MAX_INPUT_RANK && described.sizes[shape.rank]; shape.rank++)
      shape.dim[shape.rank] = described.sizes[shape.rank];
    if (shape.rank) inputs.push_back(blank(work.dtype, shape));
  }
  return work.build(inputs.data());
}

TEST_P(Architectures, BenchmarkKernelsHaveNoSpillsAndLoad128Bits) {
  int kernels = 0;
  for (const workload *work = workloads; work < workloads + workload_count; work++) {
    if (work->device != CUDA) continue;
    std::cout << work->name << ", registers:";
    for (const std::string &source : kernels_of(build(*work))) {
      const Compiled kernel = compile_kernel(source, GetParam());
      EXPECT_EQ(kernel.spilled_bytes, 0) << work->name << kernel.log << source;
      // The kernels that make a filter's coefficients read nothing.
      const bool reads = contains(kernel.ptx, "ld.global");
      EXPECT_EQ(has_128_bit_load(kernel.ptx), reads) << work->name << source;
      EXPECT_FALSE(contains(kernel.ptx, "ld.local")) << work->name << source;
      std::cout << " " << kernel.registers;
      kernels += reads;
    }
    std::cout << "\n";
  }
  EXPECT_GE(kernels, 12);
}

TEST_P(Architectures, AMisalignedOperandShowsAsNarrowLoads) {
  const Expr shifted = slice_axis(blank(MC_F32, {9999}), 0, 1, MC_END);
  const Compiled kernel = compile_kernel(kernels_of(shifted + 1).at(0), GetParam());
  EXPECT_TRUE(kernel.succeeded);
  EXPECT_FALSE(has_128_bit_load(kernel.ptx));
}

INSTANTIATE_TEST_SUITE_P(Of, Architectures, testing::Values(75, 80, 90, 120),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace matc_test

// What kernels compute, and the faults that they can have.
#include <cmath>
#include <numeric>

#include "fixture.h"

namespace {

constexpr CUresult illegal = CUDA_ERROR_ILLEGAL_ADDRESS;
constexpr CUresult failed = CUDA_ERROR_LAUNCH_FAILED;

TEST_F(Simulator, RunsATiledTranspose) {
  CUfunction transpose = kernel(R"((int *__restrict__ to, const int *__restrict__ from) {
    __shared__ int tile[8][9];
    const int x = blockIdx.x * 8, y = blockIdx.y * 8;
    tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * gridDim.x * 8 + x + threadIdx.x];
    __syncthreads();
    to[(x + threadIdx.y) * gridDim.y * blockDim.y + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
  })");
  std::vector<int> values(size_t{16} * 24);
  std::iota(values.begin(), values.end(), 0);
  CUdeviceptr from = upload(values), to = allocate(values.size() * 4);
  void *arguments[] = {&to, &from};
  EXPECT_OK(cuLaunchKernel(transpose, 3, 2, 1, 8, 8, 1, 0, nullptr, arguments, nullptr));
  const std::vector<int> result = download<int>(to, values.size());
  for (size_t i = 0; i < result.size(); ++i) ASSERT_EQ(result[i], values[i % 16 * 24 + i / 16]);
}

TEST_F(Simulator, RunsAReductionWithShufflesAndAtomics) {
  CUfunction sum = kernel(R"((unsigned long long *total) {
    extern __shared__ double partial[];
    double value = blockIdx.x * blockDim.x + threadIdx.x;
    for (int by = 16; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    value = partial[threadIdx.x];
    for (int by = 16; by > 0; by /= 2) value += __shfl_xor_sync(~0u, value, by);
    if (threadIdx.x == 7) atomicAdd(total, (unsigned long long)value);
  })");
  const CUdeviceptr total = upload<uint64_t>({0});
  EXPECT_OK(run(sum, {3, 1024, 32 * 8}, total));
  EXPECT_EQ(download<uint64_t>(total, 1)[0], 3072U * 3071 / 2);
}

TEST_F(Simulator, RunsInlinePtxThatHasATwin) {
  const CUdeviceptr x = upload<float>({2051, -65520, 0x1.8p-24F, -NAN}), bits = allocate(16);
  EXPECT_OK(run(kernel(R"ptx((float *x, unsigned short *bits) {
    const unsigned i = threadIdx.x;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits[i]) : "f"(x[i]));
    asm("cvt.rn.bf16.f32 %0, %1;"
        : "=h"(*(bits + 4 + i))
        : "f"(x[i]));
    asm("cvt.f32.f16 %0, %1;" : "=f"(x[i]) : "h"(bits[i]));
  })ptx"),
                {1, 4}, x, bits));
  EXPECT_EQ(download<uint16_t>(bits, 8),
            (std::vector<uint16_t>{0x6802, 0xfc00, 2, 0x7fff, 0x4500, 0xc780, 0x33c0, 0x7fff}));
  EXPECT_EQ(download<float>(x, 3), (std::vector<float>{2052, -INFINITY, 0x1p-23F}));
}

TEST_F(Simulator, RunsWarpFunctions) {
  const CUdeviceptr x = allocate(24);
  EXPECT_OK(run(kernel(R"((unsigned *x) {
    static __shared__ unsigned slots[32];
    const unsigned lane = threadIdx.x;
    slots[lane] = lane;
    __syncwarp();
    const unsigned results[] = {slots[31 - lane], __shfl_sync(~0u, lane, 1, 8),
                                __shfl_up_sync(~0u, lane, 3), __shfl_up_sync(~0u, lane, 3, 8),
                                __ballot_sync(~0u, lane < 4), (unsigned)__syncthreads_count(lane & 1)};
    if (lane == 10) memcpy(x, results, sizeof results);
  })"),
                {1, 32}, x));
  EXPECT_EQ(download<unsigned>(x, 6), (std::vector<unsigned>{21, 9, 7, 10, 15, 16}));
}

TEST_F(Simulator, PassesEveryKindOfArgument) {
  struct Pair {
    CUdeviceptr pointer;
    float value;
  };
  std::string parameters;
  for (int i = 0; i < 400; ++i) parameters += ", short s" + std::to_string(i);
  CUfunction function = load(compile(
      "struct Pair { const float *pointer; float value; };\n" +
      kernel_source("(double *end, char c, Pair pair, double d, const int *none" + parameters +
                    ") { end[-1] = c + *pair.pointer + pair.value + d + !none + s399; }")));
  CUdeviceptr end = allocate(8) + 8, none = 0;
  char c = 2;
  Pair pair{upload<float>({0, 4}) + 4, 8};
  double d = 16;
  short zero = 0, last = 32;
  std::vector<void *> arguments = {&end, &c, &pair, &d, &none};
  arguments.resize(404, &zero);
  arguments.push_back(&last);
  EXPECT_OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr));
  d = 0;  // the launch has its own copy
  EXPECT_EQ(download<double>(end - 8, 1)[0], 63);
}

TEST_F(Simulator, HonoursOptions) {
  const std::string source = kernel_source("(float *x, float a) { *x = a * a - LESS; }");
  const CUdeviceptr x = allocate(4);
  EXPECT_OK(
      run(load(compile(source, {"-arch=sm_90", "--fmad=false", "-DLESS=1"})), {}, x, 1 + 0x1p-12F));
  EXPECT_EQ(download<float>(x, 1)[0], 0x1p-11F) << "a fused result would keep 2^-24";
}

TEST_F(Simulator, HasMathFunctions) {
  const CUdeviceptr x = allocate(40);
  EXPECT_OK(run(kernel(R"((double *x, float one) {
    static const float table[] = {4, 9};
    x[0] = normcdff(one), x[1] = rsqrt((double)table[(int)one]), x[2] = tgammaf(5 * one);
    x[3] = sizeof sin(one), x[4] = __umulhi(1u << 31, 6 * one);
  })"),
                {}, x, 1.0F));
  const std::vector<double> expected = {0.8413447, 1.0 / 3, 24, 4, 3};
  const std::vector<double> result = download<double>(x, 5);
  for (size_t i = 0; i < 5; ++i) EXPECT_NEAR(result[i], expected[i], 1e-6);
}

TEST_F(Simulator, CatchesOverrunsAndTheErrorSticks) {
  for (const int index : {-1, 3, 1 << 28}) {
    for (const char *body : {"x[i] = 1; }", "x[0] = x[i]; }", "atomicAdd(x + i, 1); }"}) {
      CUfunction function = kernel(std::string("(int *x, int i) {") + body);
      CUdeviceptr x = allocate(12);
      EXPECT_OK(run(function, {}, x, 2));
      EXPECT_CAUGHT(run(function, {}, x, index), illegal, "out of bounds");
      EXPECT_EQ(cuMemAlloc(&x, 4), illegal);
      restart();
    }
  }
}

TEST_F(Simulator, CatchesSharedMemoryOverruns) {
  EXPECT_CAUGHT(run(kernel("(int i) { __shared__ int a[4], b[4]; a[i] = b[i] = 1; }"), {}, 4),
                illegal, "out of bounds");
  restart();
  EXPECT_CAUGHT(run(kernel("(int i) { extern __shared__ int a[]; a[i] = 1; }"), {1, 1, 16}, 4),
                illegal, "out of bounds");
}

TEST_F(Simulator, CatchesMisalignedAndOverhangingVectors) {
  const std::string image = compile("struct __align__(16) Four { float x[4]; };\n" +
                                    kernel_source("(float *to, const float *from) {"
                                                  "  *(Four *)to = *(const Four *)from; }"));
  CUdeviceptr x = allocate(44);
  EXPECT_OK(run(load(image), {}, x, x + 16));
  EXPECT_CAUGHT(run(load(image), {}, x, x + 20), CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned");
  restart();
  x = allocate(44);
  EXPECT_CAUGHT(run(load(image), {}, x, x + 32), illegal, "out of bounds");
}

TEST_F(Simulator, CatchesAHostPointer) {
  float host = 0;
  EXPECT_CAUGHT(run(kernel("(float *x) { *x = 1; }"), {}, &host), illegal, "a host pointer");
  EXPECT_EQ(host, 0);
}

TEST_F(Simulator, CatchesDivisionByZero) {
  EXPECT_CAUGHT(run(kernel("(int *x, int n) { *x = 7 / n; }"), {}, allocate(4), 0), failed,
                "division by zero");
}

TEST_F(Simulator, SharedMemoryHoldsGarbageInEveryBlock) {
  const CUdeviceptr x = allocate(8);
  EXPECT_OK(cuMemsetD8(x, 0, 8));
  EXPECT_OK(run(kernel("(float *x) { __shared__ float s; x[blockIdx.x] = s; s = 1; }"), {2}, x));
  for (const float value : download<float>(x, 2)) EXPECT_TRUE(std::isnan(value));
}

TEST_F(Simulator, CatchesAMissingBarrier) {
  const std::string image = compile(kernel_source(R"((int *x, int skip) {
    __shared__ int slots[64];
    for (int round = 0; round < 2; ++round) {
      slots[threadIdx.x] = round;
      if (skip != 1) __syncthreads(); else __syncwarp();
      x[threadIdx.x] = slots[63 - threadIdx.x];
      if (skip != 2) __syncthreads();
    }
  })"));
  EXPECT_OK(run(load(image), {1, 64}, allocate(256), 0));
  for (const int skip : {1, 2}) {
    EXPECT_CAUGHT(run(load(image), {1, 64}, allocate(256), skip), failed, "race in shared memory");
    restart();
  }
}

TEST_F(Simulator, CatchesDivergence) {
  const std::pair<const char *, const char *> cases[] = {
      {"() { if (threadIdx.x > 5) return; __syncthreads(); }", "only some threads"},
      {"() { if (threadIdx.x & 1) __syncthreads();\n else __syncthreads(); }", "wait at lines"},
      {"() { __shfl_sync(0xffff, 1, 0); }", "leaves out the calling lane"},
      {"() { if (threadIdx.x & 1) __syncwarp(); else __shfl_sync(~0u, 1, 0); }", "divergent warp"},
  };
  for (const auto &planted : cases) {
    EXPECT_CAUGHT(run(kernel(planted.first), {1, 32}), failed, planted.second);
    restart();
  }
}

TEST_F(Simulator, AShuffleFromAMissingLaneGivesGarbage) {
  const CUdeviceptr x = allocate(8);
  EXPECT_OK(
      run(kernel("(float *x) { x[threadIdx.x] = __shfl_down_sync(~0u, 1.f, 1); }"), {1, 2}, x));
  EXPECT_EQ(download<float>(x, 2)[0], 1);
  EXPECT_TRUE(std::isnan(download<float>(x, 2)[1]));
}

TEST_F(Simulator, CatchesLaunchesBeyondTheLimits) {
  CUfunction function = load(compile(R"(
    extern "C" __global__ void __launch_bounds__(128) matc_kernel(int *x) {
      __shared__ volatile int slots[256];
      slots[threadIdx.x] = 1;
      if (x) *x = slots[0];
    })"));
  CUdeviceptr none = 0;
  void *arguments[] = {&none};
  constexpr CUresult invalid = CUDA_ERROR_INVALID_VALUE;
  EXPECT_OK(run(function, {1, 128, 47 * 1024}, none));
  EXPECT_CAUGHT(launch(function, {1, 129}, none), invalid, "allows 128");
  EXPECT_CAUGHT(launch(function, {0, 1}, none), invalid, "a grid of");
  EXPECT_CAUGHT(launch(function, {1, 1, 47 * 1024 + 1}, none), invalid, "dynamic shared memory");
  EXPECT_CAUGHT(launch(function, {}), invalid, "argument 0 is missing");
  EXPECT_CAUGHT(cuLaunchKernel(function, 1, 65536, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
                invalid, "a grid of");
  EXPECT_CAUGHT(cuLaunchKernel(function, 1, 1, 1, 1, 1, 65, 0, nullptr, arguments, nullptr),
                invalid, "a block of");
  EXPECT_OK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 16));
  EXPECT_OK(run(function, {1, 1, 1 << 16}, none));
}

TEST_F(Simulator, CatchesABlockWithTooManyRegisters) {
  CUfunction function = kernel(R"((volatile double *x) {
    double held[50];
    _Pragma("unroll") for (int i = 0; i < 50; ++i) held[i] = x[i];
    _Pragma("unroll") for (int i = 0; i < 50; ++i) x[i] = held[49 - i];
  })");
  EXPECT_CAUGHT(launch(function, {1, 1024}, allocate(400)), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                "registers");
}

}  // namespace

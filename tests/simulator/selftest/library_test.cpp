// The stand-ins for cuFFT and cuBLAS.
#include <cublas_v2.h>
#include <cufft.h>
#include <dlfcn.h>

#include <cmath>
#include <complex>

#include "fixture.h"

namespace {

using Complex = std::complex<double>;

template <class T>
T *as(CUdeviceptr address) {
  return reinterpret_cast<T *>(address);
}

struct Plan {
  Plan() { EXPECT_OK(cufftCreate(&handle)); }
  ~Plan() { EXPECT_OK(cufftDestroy(handle)); }

  cufftResult make(std::vector<long long> lengths, cufftType type, long long batch = 1) {
    // The strides are nonsense, and must be ignored because nothing is embedded.
    return cufftMakePlanMany64(handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 7,
                               0, nullptr, 7, 0, type, batch, &work_bytes);
  }

  cufftHandle handle = 0;
  size_t work_bytes = 0;
};

TEST_F(Simulator, TheLibrariesOpenByTheirRealNames) {
  const auto symbol = [](const std::string &stem, int major, const char *name) {
    void *library = dlopen((stem + std::to_string(major)).c_str(), RTLD_NOW);
    return library != nullptr ? dlsym(library, name) : nullptr;
  };
  EXPECT_EQ(symbol("libcufft.so.", CUFFT_VER_MAJOR, "cufftCreate"),
            reinterpret_cast<void *>(cufftCreate));
  EXPECT_EQ(symbol("libcublas.so.", CUBLAS_VER_MAJOR, "cublasCreate_v2"),
            reinterpret_cast<void *>(cublasCreate));
}

TEST_F(Simulator, StridedTransformsMatchTheDefinition) {
  for (long long n : {1, 2, 7, 12, 64, 101}) {
    const auto length = static_cast<size_t>(n);
    std::vector<Complex> values(2 * length);
    for (size_t i = 0; i < values.size(); ++i) values[i] = {std::sin(i * i), std::cos(i)};
    const CUdeviceptr from = upload(values), to = allocate(values.size() * sizeof(Complex));
    Plan plan;
    EXPECT_OK(cufftMakePlanMany64(plan.handle, 1, &n, &n, 2, 1, &n, 1, n, CUFFT_Z2Z, 2,
                                  &plan.work_bytes));
    for (const int sign : {CUFFT_FORWARD, CUFFT_INVERSE}) {
      EXPECT_OK(cufftExecZ2Z(plan.handle, as<double2>(from), as<double2>(to), sign));
      const std::vector<Complex> result = download<Complex>(to, values.size());
      for (size_t k = 0; k < result.size(); ++k) {
        Complex sum;
        for (size_t j = 0; j < length; ++j) {
          const double turns = static_cast<double>(j * k % length) / static_cast<double>(length);
          sum += values[2 * j + k / length] * std::polar(1.0, sign * 2 * M_PI * turns);
        }
        ASSERT_LT(std::abs(result[k] - sum), 1e-12) << n;
      }
    }
  }
}

TEST_F(Simulator, RealTransformsInTwoDimensionsGoThereAndBack) {
  const std::vector<double> values = {1, 5, 2, 8, 3, 9, 4, 7, 6, 0, 2, 5};
  const CUdeviceptr real = upload(values), spectrum = allocate(9 * sizeof(Complex));
  Plan forward, inverse;
  EXPECT_OK(forward.make({3, 4}, CUFFT_D2Z));
  EXPECT_OK(inverse.make({3, 4}, CUFFT_Z2D));
  EXPECT_OK(cufftExecD2Z(forward.handle, as<double>(real), as<double2>(spectrum)));
  const Complex first_row_frequency(16 - (23 + 13) / 2.0, -(23 - 13) * std::sqrt(3) / 2);
  EXPECT_LT(std::abs(download<Complex>(spectrum, 9)[3] - first_row_frequency), 1e-12);
  EXPECT_OK(cufftExecZ2D(inverse.handle, as<double2>(spectrum), as<double>(real)));
  const std::vector<double> result = download<double>(real, 12);
  for (size_t i = 0; i < 12; ++i) EXPECT_NEAR(result[i], 12 * values[i], 1e-12);
}

TEST_F(Simulator, ComplexToRealIsAsUnforgivingAsTheRealOne) {
  Plan plan;
  EXPECT_OK(plan.make({2}, CUFFT_C2R, 3));
  const CUdeviceptr from = upload<float>({3, 0, 1, 0, 3, 1, 1, 0, 3, 0, 1, 1}), to = allocate(28);
  EXPECT_CAUGHT(cufftExecC2R(plan.handle, as<float2>(from), as<float>(to + 4)), CUFFT_INVALID_VALUE,
                "not aligned");
  EXPECT_OK(cufftExecC2R(plan.handle, as<float2>(from), as<float>(to)));
  const std::vector<float> result = download<float>(to, 6);
  EXPECT_EQ(result[0], 4);
  EXPECT_EQ(result[1], 2);
  EXPECT_NE(result[2], 4) << "an imaginary part at DC";
  EXPECT_NE(result[4], 4) << "an imaginary part at Nyquist";
  EXPECT_TRUE(std::isnan(download<float>(from, 1)[0]));
}

TEST_F(Simulator, CatchesBadLayoutsAndWorkAreas) {
  Plan plan;
  long long n[] = {2, 4}, narrow[] = {2, 3};
  const auto make = [&](long long *embed, long long stride, long long distance) {
    return cufftMakePlanMany64(plan.handle, 2, n, embed, stride, distance, n, 1, 8, CUFFT_C2C, 1,
                               &plan.work_bytes);
  };
  EXPECT_OK(cufftSetAutoAllocation(plan.handle, 0));
  EXPECT_CAUGHT(make(n, -1, 8), CUFFT_INVALID_VALUE, "positive");
  EXPECT_CAUGHT(make(n, 1, 0), CUFFT_INVALID_VALUE, "positive");
  EXPECT_CAUGHT(make(narrow, 1, 8), CUFFT_INVALID_VALUE, "embedded");
  EXPECT_OK(make(n, 1, 8));

  const CUdeviceptr data = upload(std::vector<float>(16)), work = upload(std::vector<float>(16));
  const auto execute = [&](CUdeviceptr to) {
    return cufftExecC2C(plan.handle, as<float2>(data), as<float2>(to), CUFFT_FORWARD);
  };
  EXPECT_CAUGHT(execute(data), CUFFT_NO_WORKSPACE, "no work area");
  EXPECT_OK(cufftSetWorkArea(plan.handle, as<void>(work + 8)));
  EXPECT_CAUGHT(execute(data), CUFFT_INVALID_VALUE, "work area overruns");
  EXPECT_OK(cufftSetWorkArea(plan.handle, as<void>(work)));
  EXPECT_CAUGHT(execute(data + 8), CUFFT_INVALID_VALUE, "output overruns");
  EXPECT_OK(execute(data));
  EXPECT_EQ(download<float>(data, 1)[0], 0);
  EXPECT_TRUE(std::isnan(download<float>(work, 1)[0]));
}

TEST_F(Simulator, MultipliesMatrices) {
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  const float one = 1, zero = 0;
  const CUdeviceptr a = upload<float>({1, 2, -1, 3, 4}), c = allocate(16);
  const CUdeviceptr b = upload<float>({1, 10, 100, 1000});
  EXPECT_OK(cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, 2, 1, 2, &one, as<float>(a),
                                      3, 0, as<float>(b), 1, 2, &zero, as<float>(c), 2, 2, 2));
  EXPECT_EQ(download<float>(c, 4), (std::vector<float>{31, 42, 3100, 4200}));

  const Complex alpha(0, 1), beta(2, 0);
  const CUdeviceptr x = upload<Complex>({{1, 2}, {3, 4}}), y = upload<Complex>({{1, 0}});
  EXPECT_OK(cublasGemmStridedBatchedEx(handle, CUBLAS_OP_C, CUBLAS_OP_N, 1, 1, 2, &alpha,
                                       as<void>(x), CUDA_C_64F, 2, 0, as<void>(x), CUDA_C_64F, 2, 0,
                                       &beta, as<void>(y), CUDA_C_64F, 1, 0, 1, CUBLAS_COMPUTE_64F,
                                       CUBLAS_GEMM_DEFAULT));
  EXPECT_EQ(download<Complex>(y, 1)[0], Complex(2, 30));
  EXPECT_OK(cublasDestroy(handle));
}

TEST_F(Simulator, MultipliesInEachPrecision) {
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  const CUdeviceptr c = allocate(4);
  const auto square = [&](CUdeviceptr a, cudaDataType input, cudaDataType output,
                          cublasComputeType_t compute, float alpha = 1) {
    const float zero = 0;
    return cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, as<void>(a), input, 1,
                        as<void>(a), input, 1, &zero, as<void>(c), output, 1, compute,
                        CUBLAS_GEMM_DEFAULT);
  };
  const CUdeviceptr half = upload<uint16_t>({0xc040});  // -2.125 as an f16, and -3 as a bf16
  EXPECT_OK(square(half, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  EXPECT_EQ(download<float>(c, 1)[0], 2.125 * 2.125);
  EXPECT_OK(square(half, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, -1));
  EXPECT_EQ(download<uint16_t>(c, 1)[0], 0xc110);
  EXPECT_OK(square(half, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, 1e5));
  EXPECT_EQ(download<uint16_t>(c, 1)[0], 0x7c00);
  EXPECT_OK(
      square(upload<float>({1 + 0x1p-12F}), CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32));
  EXPECT_EQ(download<float>(c, 1)[0], 1);
  EXPECT_OK(square(upload<float>({NAN}), CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 0));
  EXPECT_EQ(download<float>(c, 1)[0], 0) << "an alpha of zero reads neither A nor B";
  EXPECT_CAUGHT(square(half, CUDA_R_16F, CUDA_R_16BF, CUBLAS_COMPUTE_32F),
                CUBLAS_STATUS_NOT_SUPPORTED, "not simulated");
  EXPECT_OK(cublasDestroy(handle));
}

TEST_F(Simulator, CatchesBadProducts) {
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  const double one = 1;
  const CUdeviceptr a = allocate(32), c = allocate(16);
  const auto multiply = [&](int64_t leading, CUdeviceptr result) {
    return cublasDgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 1, 1, &one, as<double>(a), leading,
                          as<double>(a), 1, &one, as<double>(result), 2);
  };
  EXPECT_OK(multiply(2, c));
  EXPECT_CAUGHT(multiply(1, c), CUBLAS_STATUS_INVALID_VALUE, "leading dimension");
  EXPECT_CAUGHT(multiply(2, a), CUBLAS_STATUS_INVALID_VALUE, "also an input");
  EXPECT_CAUGHT(multiply(2, c + 8), CUBLAS_STATUS_EXECUTION_FAILED, "C overruns");
  CUstream stream = new_stream();
  EXPECT_OK(cublasSetStream(handle, stream));
  EXPECT_OK(cuStreamDestroy(stream));
  EXPECT_CAUGHT(multiply(2, c), CUBLAS_STATUS_EXECUTION_FAILED, "stream was destroyed");
  EXPECT_OK(cublasDestroy(handle));
}

}  // namespace

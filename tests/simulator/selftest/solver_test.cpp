// The stand-in for cuSOLVER.
#include <cusolverDn.h>

#include <cmath>

#include "fixture.h"

namespace {

template <class T>
T *as(CUdeviceptr address) {
  return reinterpret_cast<T *>(address);
}

TEST_F(Simulator, CholeskyChecksItsArgumentsAndLeavesTheOtherTriangle) {
  cusolverDnHandle_t handle;
  EXPECT_OK(cusolverDnCreate(&handle));
  const CUdeviceptr a = upload<double>({4, 2, 77, 10}), info = allocate(sizeof(int));
  int size = 0, on_host = 0;
  EXPECT_OK(cusolverDnDpotrf_bufferSize(handle, CUBLAS_FILL_MODE_LOWER, 2, nullptr, 2, &size));
  auto *work = as<double>(allocate(static_cast<size_t>(size) * sizeof(double)));
  const auto factor = [&](int leading, int given, int *verdict) {
    return cusolverDnDpotrf(handle, CUBLAS_FILL_MODE_LOWER, 2, as<double>(a), leading, work, given,
                            verdict);
  };
  EXPECT_CAUGHT(factor(2, size - 1, as<int>(info)), CUSOLVER_STATUS_INVALID_VALUE, "workspace");
  EXPECT_CAUGHT(factor(1, size, as<int>(info)), CUSOLVER_STATUS_INVALID_VALUE, "leading dimension");
  EXPECT_CAUGHT(factor(2, size, &on_host), CUSOLVER_STATUS_INVALID_VALUE, "info");
  EXPECT_OK(factor(2, size, as<int>(info)));
  EXPECT_EQ(download<double>(a, 4), (std::vector<double>{2, 1, 77, 3}));
  EXPECT_EQ(download<int>(info, 1)[0], 0);
}

TEST_F(Simulator, AnSvdTakesNoWideMatrixAndDestroysItsInput) {
  cusolverDnHandle_t handle;
  EXPECT_OK(cusolverDnCreate(&handle));
  const CUdeviceptr a = upload<double>({3, 4}), s = allocate(8), info = allocate(sizeof(int));
  auto *work = as<double>(allocate(800));
  const auto decompose = [&](int m, int n) {
    return cusolverDnDgesvd(handle, 'N', 'N', m, n, as<double>(a), m, as<double>(s), nullptr, m,
                            nullptr, n, work, 100, nullptr, as<int>(info));
  };
  EXPECT_CAUGHT(decompose(1, 2), CUSOLVER_STATUS_INVALID_VALUE, "m >= n");
  EXPECT_OK(decompose(2, 1));
  EXPECT_DOUBLE_EQ(download<double>(s, 1)[0], 5);
  EXPECT_TRUE(std::isnan(download<double>(a, 1)[0]));
}

}  // namespace

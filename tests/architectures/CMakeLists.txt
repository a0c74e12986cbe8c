# Compiles CUDA kernels with the real NVRTC for several GPUs, which needs no driver.
find_package(CUDAToolkit QUIET)
find_library(MATC_TEST_NVRTC nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}")
if(NOT has_cuda OR NOT MATC_TEST_NVRTC OR sanitized)
  matc_add_skipped_test(host.architectures host "it needs NVRTC, and a build without sanitizers")
  return()
endif()

file(GLOB architecture_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(matc_architectures_test ${architecture_tests} nvrtc.cpp
               "${PROJECT_SOURCE_DIR}/bench/compare/workloads.c")
target_include_directories(matc_architectures_test PRIVATE "${PROJECT_SOURCE_DIR}/bench/compare")
target_include_directories(matc_architectures_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(matc_architectures_test PRIVATE
  MATC_TEST_HELPER_FOLDER="${PROJECT_SOURCE_DIR}/src")
target_link_libraries(matc_architectures_test PRIVATE matc_test_support "${MATC_TEST_NVRTC}")
matc_add_test(host.architectures host COMMAND matc_architectures_test)

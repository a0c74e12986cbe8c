# The simulated CUDA device; see docs/simulator.md. Gives the target matc_simulator, and the list
# MATC_SIMULATOR_ENVIRONMENT that puts a test on it.
cmake_minimum_required(VERSION 3.21)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(matc_simulator LANGUAGES C CXX)
  find_package(CUDAToolkit REQUIRED)
  find_package(GTest)
  enable_testing()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion)
else()
  enable_language(CXX)
endif()
find_package(Threads REQUIRED)

# Kernels need GCC's instrumentation, whichever compiler builds the rest.
find_program(MATC_SIMULATOR_CXX g++ REQUIRED DOC "The g++ that builds simulated kernels")
find_library(MATC_SIMULATOR_NVRTC nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}" REQUIRED
             DOC "The real NVRTC")

set(simulator_folder "${CMAKE_BINARY_DIR}/simulator")
include(environment.cmake)
matc_set_simulator_environment("${simulator_folder}")

function(read_major_version result header macro)
  find_file(path "${header}" PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(STRINGS "${path}" line REGEX "^#define ${macro} ")
  string(REGEX MATCH "[0-9]+" major "${line}")
  set(${result} "${major}" PARENT_SCOPE)
endfunction()
read_major_version(cufft_major cufft.h CUFFT_VER_MAJOR)
read_major_version(cublas_major cublas_api.h CUBLAS_VER_MAJOR)

foreach(part language math ptx intrinsics entry)
  file(READ "kernel/${part}.cuh" ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "kernel/${part}.cuh")
endforeach()
configure_file(kernel/embedded.h.in generated/embedded.h @ONLY)

# A stand-in is optimised and free of sanitizers in every build, like the library it replaces. It
# has its own C++ runtime because ASan breaks exceptions in one that a C program loads late.
function(add_stand_in target file_name exports)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME "${file_name}" SUFFIX "" LIBRARY_OUTPUT_DIRECTORY "${simulator_folder}"
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET default LINK_DEPENDS "${exports}")
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all -fno-semantic-interposition)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libstdc++
    "LINKER:--version-script=${exports}" LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,now)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_stand_in(matc_simulator_driver libcuda.so.1 "${exports}"
  cubin.cpp report.cpp settings.cpp
  driver/addresses.cpp driver/allocate.cpp driver/call.cpp driver/context.cpp driver/copy.cpp
  driver/device.cpp driver/memory.cpp driver/module.cpp driver/pool.cpp driver/queue.cpp
  driver/capture.cpp driver/graph.cpp driver/stream.cpp
  kernel/build.cpp kernel/checks.cpp kernel/fiber.cpp kernel/grid.cpp kernel/ptx.cpp
  libraries/cublas.cpp libraries/cufft.cpp libraries/fourier.cpp)
target_precompile_headers(matc_simulator_driver PRIVATE
  <algorithm> <cuda.h> <functional> <map> <memory> <mutex> <string> <vector>)
target_include_directories(matc_simulator_driver PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
set_property(SOURCE settings.cpp PROPERTY COMPILE_DEFINITIONS
  "SIMULATOR_KERNEL_COMPILER=\"${MATC_SIMULATOR_CXX}\"")
# cuFFT and cuBLAS share the driver's streams and memory, so they are other names for it.
add_custom_command(TARGET matc_simulator_driver POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1 "libcufft.so.${cufft_major}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1 "libcublas.so.${cublas_major}"
  WORKING_DIRECTORY "${simulator_folder}" VERBATIM)

add_stand_in(matc_simulator_nvrtc "libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}" "${exports}"
  cubin.cpp libraries/nvrtc.cpp)
set(toolkit_version "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}")
target_compile_definitions(matc_simulator_nvrtc PRIVATE
  "SIMULATOR_REAL_NVRTC=\"${MATC_SIMULATOR_NVRTC}\""
  "SIMULATOR_NVRTC_BUILTINS=\"libnvrtc-builtins.so.${toolkit_version}\"")

configure_file(runtime.map.in generated/runtime.map @ONLY)
add_stand_in(matc_simulator_runtime "libcudart.so.${CUDAToolkit_VERSION_MAJOR}"
  "${CMAKE_CURRENT_BINARY_DIR}/generated/runtime.map" libraries/cudart.cpp)
target_link_libraries(matc_simulator_runtime PRIVATE matc_simulator_driver)

add_custom_target(matc_simulator)
add_dependencies(matc_simulator matc_simulator_driver matc_simulator_nvrtc matc_simulator_runtime)

include(libraries/curand.cmake)
include(libraries/cusolver.cmake)

if(TARGET GTest::gtest_main)
  add_subdirectory(selftest)
  # Optimising GoogleTest's assertions takes longer than running them.
  target_compile_options(matc_simulator_selftest PRIVATE -O0)
  target_precompile_headers(matc_simulator_selftest PRIVATE ../support/precompiled.h)
endif()

add_subdirectory(gpu)

# matc's side of the comparison that scripts/bench runs. It counts heap allocations with a malloc of
# its own that calls glibc's, so it cannot share a process with a sanitizer's.
include(CheckFunctionExists)
check_function_exists(__libc_malloc MATC_HAS_GLIBC_MALLOC)
if(MATC_SANITIZE OR NOT MATC_HAS_GLIBC_MALLOC)
  return()
endif()

add_executable(workloads arrays.c copy.c heap.c main.c median.c timing.c workloads.c)
target_compile_definitions(workloads PRIVATE _GNU_SOURCE)
target_link_libraries(workloads PRIVATE matc::matc OpenMP::OpenMP_C m)

# The copying loop gets this processor's vectors, and must not be turned into a second memcpy.
include(CheckCCompilerFlag)
check_c_compiler_flag(-march=native MATC_HAS_MARCH_NATIVE)
set_source_files_properties(copy.c PROPERTIES
  COMPILE_OPTIONS "-fno-builtin;$<$<BOOL:${MATC_HAS_MARCH_NATIVE}>:-march=native>")

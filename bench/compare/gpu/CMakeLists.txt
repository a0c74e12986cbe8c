# matc's side of `scripts/bench --device cuda`. Like the library, it needs only the toolkit's headers.
get_target_property(library_sources matc SOURCES)
if(library_sources MATCHES "cuda/absent\\.c")
  if(MATC_BUILD_TESTS)
    foreach(configuration simulator gpu)
      matc_add_skipped_test(${configuration}.gpu.gpu_workloads ${configuration}
        "matc was built without the CUDA toolkit")
    endforeach()
  endif()
  return()
endif()

matc_add_program(gpu_workloads TEST_ON simulator gpu TEST_ARGUMENTS --tiny)
target_sources(gpu_workloads PRIVATE
  bare.c clocks.c driver.c problem.c references.c ../arrays.c ../median.c ../workloads.c)
target_compile_definitions(gpu_workloads PRIVATE _GNU_SOURCE)
target_include_directories(gpu_workloads SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(gpu_workloads PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS})

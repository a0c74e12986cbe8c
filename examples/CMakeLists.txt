# Each C file here is a program, which `scripts/run NAME` builds and runs.
include(add_program.cmake)

if(MATC_WITH_FFTW AND MATC_WITH_OPENBLAS)
  matc_add_program(quickstart TEST_ON host simulator gpu)
else()
  matc_add_program(quickstart TEST_ON simulator gpu) # Its transforms would fail on the host.
endif()
if(MATC_WITH_OPENBLAS)
  matc_add_program(contraction TEST_ON host simulator gpu)
else()
  matc_add_program(contraction TEST_ON simulator gpu)
endif()
matc_add_program(black_scholes TEST_ON host simulator gpu TEST_ARGUMENTS 1003)
matc_add_program(tiles TEST_ON host simulator gpu)

if(TARGET CUDA::cudart)
  find_package(Threads REQUIRED)
  matc_add_program(cuda_interop TEST_ON simulator gpu)
  target_link_libraries(cuda_interop PRIVATE CUDA::cudart Threads::Threads)
  # Unlike the older RPATH, a RUNPATH gives way to the simulator's folder on LD_LIBRARY_PATH.
  target_link_options(cuda_interop PRIVATE LINKER:--enable-new-dtags)
elseif(MATC_BUILD_TESTS)
  foreach(configuration simulator gpu)
    matc_add_skipped_test(${configuration}.examples.cuda_interop ${configuration}
      "it needs the CUDA toolkit's runtime")
  endforeach()
endif()

# The loop that matc is timed against is built with -O2 in every build type: the last level wins.
target_compile_options(black_scholes PRIVATE -O2)
include(shapes.cmake)
include(functions.cmake)
include(order.cmake)
include(spectra.cmake)
include(filters.cmake)
include(linalg.cmake)
matc_add_program(monte_carlo TEST_ON host simulator gpu TEST_ARGUMENTS 131072)
matc_add_program(heat TEST_ON host simulator gpu TEST_ARGUMENTS 40 100)
matc_add_program(kmeans TEST_ON host simulator gpu TEST_ARGUMENTS 200)

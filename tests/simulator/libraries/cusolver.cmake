# cuSOLVER is another name for the driver too. It computes with a LAPACK, which it opens on first use.
find_file(cusolver_header cusolver_common.h PATHS ${CUDAToolkit_INCLUDE_DIRS}
          NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS "${cusolver_header}" cusolver_major REGEX "#define CUSOLVER_VER_MAJOR ")
string(REGEX MATCH "[0-9]+" cusolver_major "${cusolver_major}")
find_library(MATC_SIMULATOR_LAPACK NAMES openblaso openblas lapack PATH_SUFFIXES openblas-openmp
             DOC "The LAPACK that the simulated cuSOLVER computes with")
target_sources(matc_simulator_driver PRIVATE ${CMAKE_CURRENT_LIST_DIR}/cusolver.cpp)
set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/cusolver.cpp PROPERTY COMPILE_DEFINITIONS
  "SIMULATOR_LAPACK=\"${MATC_SIMULATOR_LAPACK}\"")
add_custom_command(TARGET matc_simulator_driver POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1 "libcusolver.so.${cusolver_major}"
  WORKING_DIRECTORY "${simulator_folder}" VERBATIM)

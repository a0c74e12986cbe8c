# The stand-in takes its numbers from the real cuRAND, so without that there is none.
find_library(MATC_SIMULATOR_CURAND curand HINTS "${CUDAToolkit_LIBRARY_DIR}" DOC "The real cuRAND")
find_file(curand_header curand.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(MATC_SIMULATOR_CURAND AND curand_header)
  read_major_version(curand_major curand.h CURAND_VER_MAJOR)
  target_sources(matc_simulator_driver PRIVATE libraries/curand.cpp)
  set_property(SOURCE libraries/curand.cpp PROPERTY COMPILE_DEFINITIONS
    "SIMULATOR_REAL_CURAND=\"${MATC_SIMULATOR_CURAND}\"")
  add_custom_command(TARGET matc_simulator_driver POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink libcuda.so.1 "libcurand.so.${curand_major}"
    WORKING_DIRECTORY "${simulator_folder}" VERBATIM)
endif()

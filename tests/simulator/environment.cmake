# Sets MATC_SIMULATOR_ENVIRONMENT, for the simulator whose libraries are in this folder.
function(matc_set_simulator_environment simulator_folder)
  set(library_path "${simulator_folder}")
  if(NOT "$ENV{LD_LIBRARY_PATH}" STREQUAL "")
    string(APPEND library_path ":$ENV{LD_LIBRARY_PATH}")
  endif()
  set(MATC_SIMULATOR_ENVIRONMENT
      "LD_LIBRARY_PATH=${library_path}" "MATC_CACHE_DIR=${simulator_folder}/cache/matc"
      CACHE INTERNAL "The environment of a test that runs on the simulated device")
endfunction()

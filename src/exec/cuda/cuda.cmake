# The CUDA executor. The toolkit supplies headers only: its libraries are opened at run time, so
# one binary also runs on machines that have none of them.
set(cuda_folder ${CMAKE_CURRENT_LIST_DIR})
set(cuda_absence "")

if(NOT MATC_WITH_CUDA)
  set(cuda_absence "MATC_WITH_CUDA is off")
elseif(NOT CUDAToolkit_FOUND)
  set(cuda_absence "CMake found none of version 12.1 or later")
else()
  # Each library is a package of its own, so a toolkit may be partial. The last two headers are
  # included by the others.
  foreach(header cuda.h nvrtc.h cufft.h cublas_v2.h cusolverDn.h cuda_fp16.h crt/host_defines.h)
    set(cuda_absence "the one that CMake found has no ${header}")
    foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
      if(EXISTS ${folder}/${header})
        set(cuda_absence "")
      endif()
    endforeach()
    if(cuda_absence)
      break()
    endif()
  endforeach()
endif()

if(cuda_absence)
  message(STATUS "matc: building without the CUDA toolkit: ${cuda_absence}")
  target_sources(matc PRIVATE ${cuda_folder}/absent.c ${cuda_folder}/fft_layout.c
                              ${cuda_folder}/procedures/sampling_absent.c)
  set_source_files_properties(${cuda_folder}/absent.c PROPERTIES
    COMPILE_DEFINITIONS "MCI_CUDA_ABSENCE=\"${cuda_absence}\"")
else()
  message(STATUS "matc: building the CUDA executor for CUDA ${CUDAToolkit_VERSION}")
  file(GLOB cuda_sources CONFIGURE_DEPENDS ${cuda_folder}/*.c ${cuda_folder}/procedures/*.c)
  list(REMOVE_ITEM cuda_sources ${cuda_folder}/absent.c)
  # Only two generators need cuRAND, so the executor is built without it too.
  find_file(curand_header curand.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
  if(curand_header)
    list(REMOVE_ITEM cuda_sources ${cuda_folder}/procedures/sampling_absent.c)
  else()
    message(STATUS "matc: building without Sobol and Poisson: the toolkit has no curand.h")
    list(REMOVE_ITEM cuda_sources ${cuda_folder}/procedures/sampling.c)
  endif()
  target_sources(matc PRIVATE ${cuda_sources})
  target_include_directories(matc SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_source_files_properties(${cuda_folder}/loader.c PROPERTIES
    COMPILE_DEFINITIONS "MCI_CUDA_LIBRARY_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
endif()

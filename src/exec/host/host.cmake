# The host executor's sources and libraries.
foreach(name backend compiler info kernel loader parallel probe process processor scratch_folder)
  target_sources(matc PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
endforeach()

file(GLOB procedure_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/procedures/*.c)
target_sources(matc PRIVATE ${procedure_sources})

# Without OpenMP each parallel loop starts its own threads. ThreadSanitizer needs that, because it
# cannot see the ordering inside an OpenMP library.
if(NOT MATC_SANITIZE MATCHES "thread")
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(matc PRIVATE OpenMP::OpenMP_C)
  endif()
endif()

# Stops unless each of the variables that follow `option` has been found.
function(matc_require name package option)
  foreach(variable ${ARGN})
    if(NOT ${variable})
      message(FATAL_ERROR "${name} was not found (${variable}). Install it (on Debian or Ubuntu, "
                          "the package ${package}), or build without it: -D${option}=OFF.")
    endif()
  endforeach()
endfunction()

if(MATC_WITH_FFTW)
  find_path(MATC_FFTW_INCLUDE_DIR fftw3.h)
  set(fftw_variables MATC_FFTW_INCLUDE_DIR)
  # The threads libraries hold the planner's lock.
  foreach(library fftw3f_threads fftw3_threads fftw3f fftw3)
    string(TOUPPER MATC_${library}_LIBRARY variable)
    find_library(${variable} ${library})
    list(APPEND fftw_variables ${variable})
    list(APPEND fftw_libraries ${${variable}})
  endforeach()
  matc_require(FFTW libfftw3-dev MATC_WITH_FFTW ${fftw_variables})

  foreach(name fft fft_direct fft_split fft_tiled fftw twiddles)
    target_sources(matc PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
  endforeach()
  target_compile_definitions(matc PRIVATE MATC_WITH_FFTW)
  target_include_directories(matc SYSTEM PRIVATE ${MATC_FFTW_INCLUDE_DIR})
  target_link_libraries(matc PRIVATE ${fftw_libraries})

  file(STRINGS ${MATC_FFTW_INCLUDE_DIR}/fftw3.h recent REGEX planner_nthreads)
  if(recent)
    target_compile_definitions(matc PRIVATE MATC_FFTW_TELLS_THREADS)
  endif()
endif()

if(MATC_WITH_OPENBLAS)
  # Debian gives each build of OpenBLAS a folder, and by default links the one with its own pool of
  # threads. Fedora calls the OpenMP build openblaso.
  find_library(MATC_OPENBLAS_LIBRARY NAMES openblaso openblas PATH_SUFFIXES openblas-openmp)
  find_path(MATC_OPENBLAS_INCLUDE_DIR openblas_config.h
            PATH_SUFFIXES openblas-openmp openblas-pthread openblas-serial openblas)
  matc_require(OpenBLAS libopenblas-openmp-dev MATC_WITH_OPENBLAS
               MATC_OPENBLAS_LIBRARY MATC_OPENBLAS_INCLUDE_DIR)

  foreach(name blas lapack matmul matrix_steps)
    target_sources(matc PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
  endforeach()
  target_compile_definitions(matc PRIVATE MATC_WITH_OPENBLAS)
  target_include_directories(matc SYSTEM PRIVATE ${MATC_OPENBLAS_INCLUDE_DIR})
  target_link_libraries(matc PRIVATE ${MATC_OPENBLAS_LIBRARY})

  # The installed library must load the same build.
  get_filename_component(openblas_folder ${MATC_OPENBLAS_LIBRARY} DIRECTORY)
  if(NOT openblas_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    set_property(TARGET matc APPEND PROPERTY INSTALL_RPATH ${openblas_folder})
  endif()
endif()

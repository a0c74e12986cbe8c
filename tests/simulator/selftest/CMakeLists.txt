add_executable(matc_simulator_selftest
  fixture.cpp capture_test.cpp driver_test.cpp kernel_test.cpp library_test.cpp order_test.cpp
  solver_test.cpp)
target_compile_features(matc_simulator_selftest PRIVATE cxx_std_17)
target_include_directories(matc_simulator_selftest SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(matc_simulator_selftest PRIVATE
  "SIMULATOR_REAL_NVRTC=\"${MATC_SIMULATOR_NVRTC}\"")
target_link_libraries(matc_simulator_selftest PRIVATE
  matc_simulator_driver matc_simulator_nvrtc GTest::gtest_main Threads::Threads ${CMAKE_DL_LIBS})

add_test(NAME simulator.selftest COMMAND matc_simulator_selftest)
set_tests_properties(simulator.selftest PROPERTIES ENVIRONMENT "${MATC_SIMULATOR_ENVIRONMENT}")

include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
find_package(OpenCL REQUIRED)

set(parts access address allowance atomic bits buffer call check collective compiler device dialect enqueue event
  extension fpga gpu grids image intel kernel language launch lock migration overload partition pipe platform printf
  program race replay sharing spirv system topology update usm)
if(CMAKE_CROSSCOMPILING)
  # Those that run kernels, for tests/aarch64.
  set(parts bits collective enqueue image kernel language launch printf)
endif()
list(TRANSFORM parts APPEND _test.cpp OUTPUT_VARIABLE sources)
add_executable(runtime_tests ${sources})
target_include_directories(runtime_tests PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(runtime_tests PRIVATE weft_gpu weft_cpu OpenCL::OpenCL GTest::gtest_main)
target_precompile_headers(runtime_tests PRIVATE <gtest/gtest.h>)
set_target_properties(runtime_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
if(NOT WEFT_BUILD_COMPILER AND NOT WEFT_SANITIZE)
  return()
endif()

# A process for each file rather than each test, so that tests share a warm compiler.
foreach(part IN LISTS parts)
  string(SUBSTRING ${part} 0 1 initial)
  string(SUBSTRING ${part} 1 -1 rest)
  string(TOUPPER ${initial} initial)
  weft_add_client_test(runtime.${part} runtime_tests --gtest_filter=${initial}${rest}Test.*)
  set_tests_properties(runtime.${part} PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION "Running 0 tests")
endforeach()

# The pool takes different paths with no worker to spare, and with more workers than cores.
foreach(threads 1 7)
  weft_add_client_test(runtime.threads${threads} runtime_tests --gtest_filter=DeviceTest.*:EventTest.*:LaunchTest.*)
  set_tests_properties(runtime.threads${threads} PROPERTIES TIMEOUT 120 ENVIRONMENT WEFT_THREADS=${threads})
endforeach()

set_tests_properties(runtime.check runtime.extension runtime.fpga runtime.pipe runtime.replay
  PROPERTIES ENVIRONMENT WEFT_DEVICES=cpu,fpga)
weft_add_client_test(runtime.fpga_one_thread runtime_tests --gtest_filter=FpgaTest.*)
set_tests_properties(runtime.fpga_one_thread PROPERTIES TIMEOUT 120 ENVIRONMENT "WEFT_DEVICES=fpga,cpu;WEFT_THREADS=1")
set_tests_properties(runtime.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU")
# The sanitizers' presets name the compiler themselves.
if(WEFT_BUILD_COMPILER)
  set_tests_properties(runtime.spirv PROPERTIES ENVIRONMENT WEFT_COMPILER=$<TARGET_FILE:weftc>)
endif()

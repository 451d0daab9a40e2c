include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
find_package(OpenCL REQUIRED)

# The tests link to it, so the runtime finds it by its soname even where ROCm is installed.
add_library(hip_stand_in SHARED code_object.cpp functions.cpp machine.cpp)
target_include_directories(hip_stand_in PUBLIC "${PROJECT_SOURCE_DIR}/tests")
set_target_properties(hip_stand_in PROPERTIES
  OUTPUT_NAME amdhip64 SOVERSION 7 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(hip_tests memory_test.cpp program_test.cpp stream_test.cpp)
target_include_directories(hip_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(hip_tests PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(hip_tests PRIVATE hip_stand_in OpenCL::OpenCL GTest::gtest_main)
target_precompile_headers(hip_tests PRIVATE <gtest/gtest.h>)
# A run path of the older kind comes before LD_LIBRARY_PATH.
target_link_options(hip_tests PRIVATE LINKER:--disable-new-dtags)
set_target_properties(hip_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

function(weft_add_hip_test name filter environment)
  weft_add_client_test(hip.${name} hip_tests --gtest_filter=${filter})
  set_tests_properties(hip.${name} PROPERTIES
    TIMEOUT 120 FAIL_REGULAR_EXPRESSION "Running 0 tests" ENVIRONMENT "${environment}")
endfunction()

weft_add_hip_test(memory HipMemoryTest.* WEFT_DEVICES=cpu,hip)
weft_add_hip_test(program HipProgramTest.* WEFT_DEVICES=cpu,hip)
weft_add_hip_test(stream HipStreamTest.* WEFT_DEVICES=cpu,hip)
weft_add_hip_test(tuning HipTuningTest.* WEFT_DEVICES=cpu,hip)
weft_add_hip_test(wide_waves HipWideWavesTest.* "WEFT_DEVICES=cpu,hip;WEFT_HIP_LANES=64")
weft_add_hip_test(xnack HipXnackTest.* "WEFT_DEVICES=cpu,hip;STAND_IN_XNACK=1")
weft_add_hip_test(unnamed HipUnnamedTest.* WEFT_DEVICES=)

weft_add_client_test(hip.benchmarks "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks_test.py"
  "$<TARGET_FILE:hip_stand_in>")
set_tests_properties(hip.benchmarks PROPERTIES ENVIRONMENT WEFT_DEVICES=hip)

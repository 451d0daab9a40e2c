include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
find_package(OpenCL REQUIRED)
add_executable(builtin_tests
  batch.cpp conversion_test.cpp device.cpp geometric_test.cpp integer_test.cpp math_test.cpp memory_test.cpp
  numbers.cpp)
target_link_libraries(builtin_tests PRIVATE OpenCL::OpenCL GTest::gtest_main)
target_compile_definitions(builtin_tests PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(builtin_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
if(NOT WEFT_BUILD_COMPILER)
  return()
endif()
weft_add_client_test(builtins.results builtin_tests)

# This stays in bin/, since linkBuiltins finds the library relative to the executable.
add_executable(builtin_link_tests link_test.cpp)
target_link_libraries(builtin_link_tests PRIVATE weft_frontend GTest::gtest_main)
target_compile_definitions(builtin_link_tests PRIVATE "WEFT_CLANG=\"${WEFT_CLANG}\"")
gtest_discover_tests(builtin_link_tests TEST_PREFIX builtins.)

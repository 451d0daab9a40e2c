include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
find_package(OpenCL REQUIRED)

add_executable(soak soak.cpp)
target_include_directories(soak PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(soak PRIVATE OpenCL::OpenCL GTest::gtest)
target_compile_definitions(soak PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

weft_add_client_test(soak.quick soak 100000 1000)
set_tests_properties(soak.quick PROPERTIES TIMEOUT 120)

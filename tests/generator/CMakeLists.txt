include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
find_package(OpenCL REQUIRED)

add_executable(launch_image launch_image.cpp)
target_include_directories(launch_image PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(launch_image PRIVATE OpenCL::OpenCL GTest::gtest)
target_compile_definitions(launch_image PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(launch_image PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
if(NOT WEFT_BUILD_COMPILER)
  return()
endif()

weft_add_client_test(generator.fixed_seeds
  "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/fuzz" run 0..50 --jobs 1)
weft_add_client_test(generator.self_test
  "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/self_test.py")

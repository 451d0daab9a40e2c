find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(runtime_shapes runtime_shapes.cpp)
target_include_directories(runtime_shapes PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(runtime_shapes PRIVATE OpenCL::OpenCL GTest::gtest)
target_compile_definitions(runtime_shapes PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(runtime_shapes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

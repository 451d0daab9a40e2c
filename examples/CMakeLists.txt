find_package(OpenCL REQUIRED)

add_executable(run_image run_image.c)
target_link_libraries(run_image PRIVATE OpenCL::OpenCL)
if(NOT WEFT_BUILD_COMPILER)
  return()
endif()

add_executable(bem_sphere bem_sphere.cpp sphere.cpp)
target_link_libraries(bem_sphere PRIVATE OpenCL::OpenCL)
target_compile_definitions(bem_sphere PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/single_layer.cl")

if(BUILD_TESTING)
  include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
  weft_add_client_test(examples.bem_sphere bem_sphere 2)
endif()

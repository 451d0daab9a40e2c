if(NOT ANDROID)
  find_package(OpenCL REQUIRED)
endif()

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE OpenCL::OpenCL)

add_executable(run_image run_image.c)
target_link_libraries(run_image PRIVATE OpenCL::OpenCL)

add_executable(run_half2 run_half2.c)
target_link_libraries(run_half2 PRIVATE OpenCL::OpenCL)
if(NOT WEFT_BUILD_COMPILER)
  return()
endif()

add_executable(nbody nbody.cpp)
target_link_libraries(nbody PRIVATE OpenCL::OpenCL)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(bem_mpi bem_mpi.cpp sphere.cpp)
  target_link_libraries(bem_mpi PRIVATE MPI::MPI_CXX OpenCL::OpenCL)
endif()

add_executable(bem_sphere bem_sphere.cpp sphere.cpp)
target_link_libraries(bem_sphere PRIVATE OpenCL::OpenCL)
target_compile_definitions(bem_sphere PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/single_layer.cl")

add_executable(systolic_gemm systolic_gemm.c)
target_link_libraries(systolic_gemm PRIVATE OpenCL::OpenCL m)

add_executable(nbody_split nbody_split.c)
target_link_libraries(nbody_split PRIVATE OpenCL::OpenCL m)

if(BUILD_TESTING)
  include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")
  weft_add_client_test(examples.saxpy saxpy)
  weft_add_client_test(examples.nbody nbody "${CMAKE_CURRENT_SOURCE_DIR}/nbody.cl")
  weft_add_client_test(examples.matmul "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/matmul.py")
  weft_add_client_test(examples.half2 "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/half2.py")
  weft_add_client_test(examples.bem_sphere bem_sphere 2)
  weft_add_client_test(examples.nbody_split nbody_split)
  set_tests_properties(examples.nbody_split PROPERTIES SKIP_RETURN_CODE 77)
  add_test(NAME examples.systolic_gemm_image
    COMMAND weftc --target fpga "${CMAKE_CURRENT_SOURCE_DIR}/systolic_gemm.cl" -o systolic_gemm.aocx)
  set_tests_properties(examples.systolic_gemm_image PROPERTIES FIXTURES_SETUP systolic_image)
  weft_add_client_test(examples.systolic_gemm systolic_gemm systolic_gemm.aocx)
  set_tests_properties(examples.systolic_gemm PROPERTIES
    FIXTURES_REQUIRED systolic_image ENVIRONMENT CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA=1)
endif()

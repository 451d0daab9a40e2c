add_library(weft SHARED
  addresses.cpp
  arguments.cpp
  buffer.cpp
  command_buffer.cpp
  context.cpp
  device.cpp
  device_languages.cpp
  device_list.cpp
  dispatch.cpp
  event.cpp
  extensions.cpp
  host_pipe.cpp
  image.cpp
  image_transfer.cpp
  kernel.cpp
  launch.cpp
  mutable_launch.cpp
  pipe.cpp
  platform.cpp
  program.cpp
  queue.cpp
  sampler.cpp
  sub_device.cpp
  sub_group.cpp
  svm.cpp
  transfer.cpp
  unified_memory.cpp)
target_link_libraries(weft PRIVATE weft_gpu weft_fpga weft_cpu weft_runtime)
target_precompile_headers(weft REUSE_FROM weft_runtime)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(ANDROID)
  # Android has no standard loader, so apps link to this library itself.
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/android_exports.map")
  set_target_properties(weft PROPERTIES OUTPUT_NAME OpenCL)
  target_compile_definitions(weft_image PUBLIC "CL_API_ENTRY=__attribute__((visibility(\"default\")))")
  add_library(OpenCL::OpenCL ALIAS weft)
  target_include_directories(weft SYSTEM INTERFACE "${OPENCL_INCLUDE_DIR}")
endif()
set_target_properties(weft PROPERTIES DEFINE_SYMBOL "" LINK_DEPENDS "${exports}")
# -Bsymbolic: the loader exports the same names. nodelete: the pool's threads outlive any dlclose.
target_link_options(weft PRIVATE
  "LINKER:--version-script=${exports}" LINKER:-Bsymbolic LINKER:--gc-sections LINKER:-z,nodelete)
# Sanitizers intercept calls of the C++ library.
if(NOT WEFT_SANITIZE)
  target_link_options(weft PRIVATE -static-libstdc++ -static-libgcc)
endif()

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/weft.icd" CONTENT "$<TARGET_FILE:weft>\n")

install(TARGETS weft LIBRARY DESTINATION lib)

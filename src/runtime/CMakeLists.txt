find_package(Threads REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)

add_library(weft_runtime STATIC
  address_users.cpp
  affinity.cpp
  argument_block.cpp
  buffer.cpp
  build_cache.cpp
  cache_claim.cpp
  cache_folder.cpp
  cache_size.cpp
  callbacks.cpp
  cgroups.cpp
  command_buffer.cpp
  compiler.cpp
  compiler_process.cpp
  context.cpp
  debug_source.cpp
  event.cpp
  hidden_child.cpp
  host_memory.cpp
  image_object.cpp
  kept_descriptor.cpp
  kernel.cpp
  migration.cpp
  pipe.cpp
  program.cpp
  queue.cpp
  residence.cpp
  shared_memory.cpp
  sync.cpp
  system.cpp
  texel_format.cpp
  trace.cpp
  trace_events.cpp
  trace_file.cpp
  worker_pool.cpp)
target_include_directories(weft_runtime SYSTEM PUBLIC "${OPENCL_INCLUDE_DIR}")
target_link_libraries(weft_runtime PUBLIC weft_image Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(weft_runtime PUBLIC
  CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_0_APIS
  CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS)
target_precompile_headers(weft_runtime PRIVATE
  <algorithm> <array> <atomic> <memory> <mutex> <optional> <span> <stdexcept> <string> <vector>)

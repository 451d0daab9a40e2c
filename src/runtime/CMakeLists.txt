
add_library(weft_runtime STATIC
  build/compiler.cpp
  build/compiler_process.cpp
  build/debug_source.cpp
  build/program.cpp
  build/specialise.cpp
  build/worker_pool.cpp
  cache/build_cache.cpp
  memory/address_users.cpp
  memory/addressed_buffers.cpp
  memory/buffer.cpp
  memory/host_memory.cpp
  memory/host_pipe.cpp
  memory/image_object.cpp
  memory/migration.cpp
  memory/page_heap.cpp
  memory/pipe.cpp
  memory/residence.cpp
  memory/shared_memory.cpp
  objects/argument_block.cpp
  objects/callbacks.cpp
  objects/command_buffer.cpp
  objects/context.cpp
  objects/default_queues.cpp
  objects/event.cpp
  objects/kernel.cpp
  objects/launch_rules.cpp
  objects/queue.cpp
  profile/profile.cpp
  trace/capture.cpp
  trace/trace.cpp
  trace/trace_events.cpp
  trace/trace_file.cpp)
target_link_libraries(weft_runtime PUBLIC weft_image)
target_compile_definitions(weft_runtime PUBLIC
  CL_USE_DEPRECATED_OPENCL_1_0_APIS
  CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS)
target_precompile_headers(weft_runtime PRIVATE
  <algorithm> <array> <atomic> <cmath> <filesystem> <functional> <list> <map> <memory> <mutex> <optional> <random>
  <ranges> <set> <span> <stdexcept> <string> <thread> <vector>)

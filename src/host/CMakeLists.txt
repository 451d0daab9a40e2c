add_library(weft_host STATIC
  host_device.cpp
  printf.cpp
  resources.cpp
  check/address_map.cpp
  check/checker.cpp
  check/findings.cpp
  code/code_file.cpp
  code/imports.cpp
  code/loaded_program.cpp
  code/native_code.cpp
  code/native_library.cpp
  code/pipe_imports.cpp
  code/system_imports.cpp
  enqueue/enqueue_imports.cpp
  enqueue/parent_launch.cpp
  launch/launch.cpp
  launch/mixed_launch.cpp
  launch/partition.cpp
  launch/recorded_launch.cpp
  launch/thread_state.cpp
  launch/tuned_launch.cpp
  pool/batch.cpp
  pool/fresh_pages.cpp
  pool/placement.cpp
  pool/thread_pool.cpp
  pool/topology.cpp
  pool/transfer.cpp
  profile/code_probe.cpp
  profile/kernel_probe.cpp
  tuning/build_queue.cpp
  tuning/contest.cpp
  tuning/effort.cpp
  tuning/general_code.cpp
  tuning/launch_facts.cpp
  tuning/race.cpp
  tuning/tuner.cpp
  tuning/variants.cpp)
target_link_libraries(weft_host PUBLIC weft_runtime)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
target_include_directories(weft_host SYSTEM PRIVATE "${HWLOC_INCLUDE_DIR}")
target_precompile_headers(weft_host REUSE_FROM weft_runtime)

add_library(weft_cpu STATIC
  batch.cpp
  check/address_map.cpp
  check/checker.cpp
  check/findings.cpp
  code_file.cpp
  cpu_device.cpp
  cpu_program.cpp
  host.cpp
  imports.cpp
  launch.cpp
  native_code.cpp
  native_library.cpp
  partition.cpp
  pipe_imports.cpp
  placement.cpp
  printf.cpp
  recorded_launch.cpp
  thread_pool.cpp
  thread_state.cpp
  topology.cpp
  transfer.cpp
  variants.cpp)
target_link_libraries(weft_cpu PUBLIC weft_runtime)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
target_include_directories(weft_cpu SYSTEM PRIVATE "${HWLOC_INCLUDE_DIR}")
target_precompile_headers(weft_cpu REUSE_FROM weft_runtime)

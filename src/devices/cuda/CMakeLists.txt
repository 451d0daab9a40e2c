add_library(weft_cuda STATIC
  cuda_device.cpp
  cuda_program.cpp
  driver.cpp
  gpu.cpp
  grids.cpp
  launch.cpp
  print_buffer.cpp
  ptx_version.cpp
  stream.cpp
  transfer.cpp)
target_link_libraries(weft_cuda PUBLIC weft_runtime PRIVATE weft_cpu)
target_precompile_headers(weft_cuda REUSE_FROM weft_runtime)

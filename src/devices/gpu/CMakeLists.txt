add_library(weft_gpu STATIC
  common/grids.cpp
  cuda/cuda_device.cpp
  cuda/cuda_program.cpp
  cuda/driver.cpp
  cuda/gpu.cpp
  cuda/launch.cpp
  cuda/print_buffer.cpp
  cuda/ptx_version.cpp
  cuda/stream.cpp
  cuda/transfer.cpp)
target_link_libraries(weft_gpu PUBLIC weft_host)
target_precompile_headers(weft_gpu REUSE_FROM weft_runtime)

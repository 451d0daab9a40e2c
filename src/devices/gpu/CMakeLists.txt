add_library(weft_gpu STATIC
  common/device_image.cpp
  common/driver.cpp
  common/gpu.cpp
  common/gpu_device.cpp
  common/graph.cpp
  common/grids.cpp
  common/launch.cpp
  common/module.cpp
  common/print_buffer.cpp
  common/program.cpp
  common/stream.cpp
  common/transfer.cpp
  common/variants.cpp
  cuda/cuda_driver.cpp
  cuda/graph_chain.cpp
  cuda/ptx_version.cpp
  cuda/textures.cpp
  hip/hip_driver.cpp)
target_link_libraries(weft_gpu PUBLIC weft_host)
target_precompile_headers(weft_gpu REUSE_FROM weft_runtime)

add_library(weft_cpu STATIC
  cpu_device.cpp)
target_link_libraries(weft_cpu PUBLIC weft_host)
target_precompile_headers(weft_cpu REUSE_FROM weft_runtime)

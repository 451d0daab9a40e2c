add_library(weft_fpga STATIC
  channel.cpp
  deadlock.cpp
  design.cpp
  fibre.cpp
  fpga_device.cpp
  imports.cpp
  scheduler.cpp)
find_library(BOOST_CONTEXT_LIBRARY libboost_context.a REQUIRED)
target_link_libraries(weft_fpga PUBLIC weft_host PRIVATE "${BOOST_CONTEXT_LIBRARY}")
target_precompile_headers(weft_fpga REUSE_FROM weft_runtime)

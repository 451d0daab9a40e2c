add_library(weft_fpga STATIC
  channel.cpp
  deadlock.cpp
  design.cpp
  fibre.cpp
  fpga_device.cpp
  imports.cpp
  scheduler.cpp
  simulation/address_space.cpp
  simulation/board.cpp
  simulation/chip.cpp
  simulation/conditions.cpp
  simulation/control_port.cpp
  simulation/dram.cpp
  simulation/file_stream.cpp
  simulation/simulated_program.cpp
  simulation/waits.cpp)
find_library(BOOST_CONTEXT_LIBRARY libboost_context.a REQUIRED)
target_link_libraries(weft_fpga PUBLIC weft_host PRIVATE "${BOOST_CONTEXT_LIBRARY}")
target_precompile_headers(weft_fpga REUSE_FROM weft_runtime)

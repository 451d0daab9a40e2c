weft_add_compiler_library(weft_fpga_report
  addresses.cpp channel_ends.cpp explain_design.cpp explain_loops.cpp memory_accesses.cpp units.cpp unroll.cpp)
target_link_libraries(weft_fpga_report PUBLIC weft_report weft_transform)

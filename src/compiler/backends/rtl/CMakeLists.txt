weft_add_compiler_library(weft_rtl
  build/accesses.cpp
  build/arithmetic.cpp
  build/build_kernel.cpp
  build/build_pipeline.cpp
  build/build_system.cpp
  build/channels.cpp
  build/effects.cpp
  build/explain_timing.cpp
  build/float_operators.cpp
  build/hazards.cpp
  build/kernel_context.cpp
  build/leaves.cpp
  build/narrow.cpp
  build/on_chip.cpp
  build/predicates.cpp
  build/values.cpp
  logic/carried.cpp
  logic/floats.cpp
  logic/graph.cpp
  logic/integers.cpp
  logic/operators.cpp
  logic/schedule.cpp
  logic/wire.cpp
  lower/barriers.cpp
  lower/calls.cpp
  lower/launch_values.cpp
  lower/lower_kernel.cpp
  lower/partial_sums.cpp
  lower/register_arrays.cpp
  lower/shift_registers.cpp
  lower/uniformity.cpp
  lower/work_items.cpp
  tools/harness.cpp
  tools/read_results.cpp
  tools/synthesise.cpp
  tools/verilate.cpp
  tools/workshop.cpp
  verilog/datapath.cpp
  verilog/interfaces.cpp
  verilog/print_kernel.cpp
  verilog/print_pipeline.cpp
  verilog/print_system.cpp)
target_link_libraries(weft_rtl PUBLIC weft_backends)
foreach(name IN ITEMS atomics avalon bus control models storage units)
  weft_embed_text(weft_rtl verilog/library/${name}.v)
endforeach()
weft_embed_text(weft_rtl tools/glue.cpp.in)

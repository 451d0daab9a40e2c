# Clang's definitions of OpenCL's types and macros are compiled in, so that no installed Clang is read.
set(base_header "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${base_header}")
file(READ "${base_header}" base_header_text)
file(CONFIGURE OUTPUT opencl_c_base.inc @ONLY
  CONTENT "R\"header(#pragma clang system_header\n@base_header_text@)header\"\n")

weft_add_compiler_library(weft_frontend
  blocks.cpp
  builtin_library.cpp
  builtin_overloads.cpp
  clang_stack.cpp
  component_stores.cpp
  constructors.cpp
  expected_sub_groups.cpp
  extensions.cpp
  inline_assembly.cpp
  kernel_info.cpp
  lower_printf.cpp
  null_queues.cpp
  opencl_c.cpp
  options.cpp
  program_limits.cpp
  read_ir.cpp
  read_kernels.cpp
  recording_file_system.cpp
  repairs.cpp
  respeller.cpp
  run_clang.cpp
  source_limits.cpp
  whole_program.cpp
  fpga/attributes.cpp
  fpga/declarations.cpp
  fpga/tokens.cpp
  spirv/adapt_translation.cpp
  spirv/bind_builtins.cpp
  spirv/dot_instructions.cpp
  spirv/name_spaces.cpp
  spirv/read_spirv.cpp)
target_include_directories(weft_frontend PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(weft_frontend PUBLIC weft_common weft_image PRIVATE ${WEFT_CLANG_LIBRARIES})
weft_embed_text(weft_frontend complex.cl)
weft_embed_text(weft_frontend intel_functions.cl)
weft_embed_text(weft_frontend fpga/prelude.cl)
add_dependencies(weft_frontend weft_builtins)

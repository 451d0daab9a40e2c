# Clang's definitions of OpenCL's types and macros are compiled in, so that no installed Clang is read.
set(base_header "${WEFT_CLANG_HEADERS}/opencl-c-base.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${base_header}")
file(READ "${base_header}" base_header_text)
file(CONFIGURE OUTPUT opencl_c_base.inc @ONLY
  CONTENT "R\"header(#pragma clang system_header\n@base_header_text@)header\"\n")

# These use Clang's namespace, whose names clash with LLVM's, and so make a batch of their own.
set(clang_sources
  builtin_overloads.cpp
  clang_stack.cpp
  extensions.cpp
  null_queues.cpp
  repairs.cpp
  respeller.cpp
  source_limits.cpp
  fpga/attributes.cpp
  fpga/tokens.cpp)
set(llvm_sources
  blocks.cpp
  builtin_library.cpp
  component_stores.cpp
  constructors.cpp
  expected_sub_groups.cpp
  inline_assembly.cpp
  kernel_info.cpp
  lower_printf.cpp
  opencl_c.cpp
  options.cpp
  program_limits.cpp
  read_ir.cpp
  read_kernels.cpp
  recording_file_system.cpp
  run_clang.cpp
  whole_program.cpp
  fpga/declarations.cpp
  spirv/adapt_translation.cpp
  spirv/bind_builtins.cpp
  spirv/dot_instructions.cpp
  spirv/name_spaces.cpp
  spirv/read_spirv.cpp)
weft_add_compiler_library(weft_frontend ${clang_sources} ${llvm_sources})
set_target_properties(weft_frontend PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${clang_sources} PROPERTIES UNITY_GROUP clang)
set_source_files_properties(${llvm_sources} PROPERTIES UNITY_GROUP llvm)
target_include_directories(weft_frontend PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(weft_frontend PUBLIC weft_common weft_image PRIVATE ${WEFT_CLANG_LIBRARIES})
weft_embed_text(weft_frontend complex.cl)
weft_embed_text(weft_frontend intel_functions.cl)
weft_embed_text(weft_frontend fpga/prelude.cl)

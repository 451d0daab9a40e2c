weft_add_compiler_library(weft_targets
  codegen.cpp cpu_pipeline.cpp cpu_target.cpp encoded_file_names.cpp explain_code.cpp gpu_pipeline.cpp
  machine_statistics.cpp pipeline.cpp shared_object.cpp shared_variables.cpp split_long_blocks.cpp target.cpp
  vector_unit.cpp write_spirv.cpp
  spirv/binary.cpp spirv/declarations.cpp spirv/lower_atomics.cpp spirv/lower_builtins.cpp
  spirv/lower_conversions.cpp spirv/lower_groups.cpp spirv/lower_images.cpp spirv/lower_integers.cpp
  spirv/lower_intrinsics.cpp spirv/lower_maths.cpp spirv/opcodes.cpp spirv/operation.cpp
  spirv/prepare_module.cpp spirv/write_function.cpp)
target_include_directories(weft_targets SYSTEM PRIVATE "${SPIRV_INCLUDE_DIR}")
target_link_libraries(weft_targets PUBLIC weft_image weft_transform PRIVATE ${WEFT_LLD_LIBRARIES})

weft_add_compiler_library(weft_targets
  codegen.cpp cpu_pipeline.cpp cpu_target.cpp encoded_file_names.cpp explain_code.cpp gpu_pipeline.cpp
  machine_statistics.cpp pipeline.cpp shared_object.cpp shared_variables.cpp split_long_blocks.cpp target.cpp
  vector_unit.cpp write_spirv.cpp)
target_link_libraries(weft_targets PUBLIC weft_image weft_transform PRIVATE ${WEFT_LLD_LIBRARIES})

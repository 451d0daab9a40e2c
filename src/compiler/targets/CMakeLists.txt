include(cpu_pipeline.cmake)

weft_add_compiler_library(weft_targets codegen.cpp cpu_target.cpp gpu_pipeline.cpp machine_statistics.cpp
  shared_object.cpp shared_variables.cpp target.cpp write_spirv.cpp)
target_link_libraries(weft_targets PUBLIC weft_cpu_pipeline weft_image PRIVATE weft_opaque_types ${WEFT_LLD_LIBRARIES})

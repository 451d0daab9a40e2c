weft_add_compiler_library(weft_cpu_pipeline
  "${CMAKE_CURRENT_LIST_DIR}/cpu_pipeline.cpp" "${CMAKE_CURRENT_LIST_DIR}/vector_unit.cpp")
target_link_libraries(weft_cpu_pipeline PUBLIC weft_transform)

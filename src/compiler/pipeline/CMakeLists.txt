weft_add_compiler_library(weft_pipeline
  combine.cpp
  kernel_metadata.cpp
  loop_iteration.cpp
  normalise.cpp
  optimiser.cpp
  pipeline.cpp)
target_link_libraries(weft_pipeline PUBLIC weft_analysis weft_image)

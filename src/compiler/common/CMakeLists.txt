weft_add_compiler_library(weft_common
  half_bits.cpp
  memory_file.cpp
  no_polly.cpp
  opaque_types.cpp
  retype.cpp
  source_names.cpp)
target_link_libraries(weft_common PUBLIC weft_base)

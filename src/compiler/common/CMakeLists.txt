weft_add_compiler_library(weft_common opaque_types.cpp retype.cpp)

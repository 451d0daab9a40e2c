weft_add_compiler_library(weft_builtin_library "${CMAKE_CURRENT_LIST_DIR}/builtin_library.cpp")
add_dependencies(weft_builtin_library weft_builtins)

# The library's build shares this pass with the front end.
weft_add_compiler_library(weft_opaque_types "${CMAKE_CURRENT_LIST_DIR}/opaque_types.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/retype.cpp")
target_link_libraries(weft_builtin_library PRIVATE weft_opaque_types)

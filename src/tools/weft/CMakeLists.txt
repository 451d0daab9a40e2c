add_executable(weft_tool
  compare.cpp
  header_tree.cpp
  main.cpp
  opencl.cpp
  replay.cpp
  replayed_launch.cpp)
set_target_properties(weft_tool PROPERTIES OUTPUT_NAME weft)
target_link_libraries(weft_tool PRIVATE weft_image)
target_compile_definitions(weft_tool PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# A platform may need a later C++ library than the system's, and must be the first to load one.
if(NOT WEFT_SANITIZE)
  target_link_options(weft_tool PRIVATE -static-libstdc++ -static-libgcc)
endif()
install(TARGETS weft_tool RUNTIME DESTINATION bin)

add_executable(weft_tool
  compare.cpp
  compare_results.cpp
  comparison_table.cpp
  header_tree.cpp
  machine_limits.cpp
  main.cpp
  opencl.cpp
  options.cpp
  profile.cpp
  replay.cpp
  replayed_launch.cpp)
set_target_properties(weft_tool PROPERTIES OUTPUT_NAME weft)
install(TARGETS weft_tool RUNTIME DESTINATION bin)

add_library(timing_layer MODULE timing_layer.cpp)
set_target_properties(timing_layer PROPERTIES
  PREFIX "" DEFINE_SYMBOL "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft")
target_link_options(timing_layer PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/timing_layer.map" LINKER:--gc-sections LINKER:-z,nodelete)
install(TARGETS timing_layer LIBRARY DESTINATION lib/weft)
add_dependencies(weft_tool timing_layer)

foreach(target IN ITEMS weft_tool timing_layer)
  target_link_libraries(${target} PRIVATE weft_image)
  target_compile_definitions(${target} PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
  # A platform may need a later C++ library than the system's, and must be the first to load one.
  if(NOT WEFT_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endforeach()

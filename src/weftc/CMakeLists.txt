if(NOT TARGET weft_cpu_pipeline)
  return()
endif()

add_executable(weftc command_line.cpp main.cpp worker.cpp)
target_link_libraries(weftc PRIVATE weft_compiler)
set_target_properties(weftc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS weftc RUNTIME DESTINATION bin)

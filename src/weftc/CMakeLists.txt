add_executable(weftc command.cpp command_line.cpp dump.cpp ioc.cpp main.cpp worker.cpp)
target_link_libraries(weftc PRIVATE weft_compiler)
# CMake's own path for the build tree ends in an empty entry, which makes the loader search the working
# directory.
set_target_properties(weftc PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIR}" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS weftc RUNTIME DESTINATION bin)

# Other vendors' tools are links to weftc. Their folder is off PATH, so that they hide no real one.
set(compat "${PROJECT_BINARY_DIR}/compat/bin")
file(MAKE_DIRECTORY "${compat}")
foreach(tool IN ITEMS ioc64)
  file(CREATE_LINK ../../bin/weftc "${compat}/${tool}" SYMBOLIC)
endforeach()
install(DIRECTORY "${compat}" DESTINATION compat)

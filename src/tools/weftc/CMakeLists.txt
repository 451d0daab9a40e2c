weft_add_compiler_program(weftc
  command.cpp
  command_line.cpp
  dump.cpp
  main.cpp
  make_rule.cpp
  profile_report.cpp
  tool.cpp
  worker.cpp
  compat/aoc.cpp
  compat/aocl.cpp
  compat/fpga_build.cpp
  compat/ioc.cpp)
target_link_libraries(weftc PRIVATE weft_profile)
add_dependencies(weftc weft_builtins)
# CMake's own path for the build tree ends in an empty entry, which makes the loader search the working
# directory.
set_target_properties(weftc PROPERTIES INSTALL_RPATH "${WEFT_LLVM_RPATH}" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS weftc RUNTIME DESTINATION bin)

# Other vendors' tools are links to weftc. Their folder is off PATH, so that they hide no real one.
set(compat "${PROJECT_BINARY_DIR}/compat/bin")
file(MAKE_DIRECTORY "${compat}")
foreach(tool IN ITEMS aoc aocl ioc64)
  file(CREATE_LINK ../../bin/weftc "${compat}/${tool}" SYMBOLIC)
endforeach()
install(DIRECTORY "${compat}" DESTINATION compat)

# What `aocl compile-config` gives to host programs.
foreach(header IN ITEMS cl.hpp cl_ext.h cl_ext_intelfpga.h cl_version.h opencl.h)
  configure_file("compat/include/CL/${header}" "${PROJECT_BINARY_DIR}/compat/include/CL/${header}" COPYONLY)
endforeach()
install(DIRECTORY compat/include DESTINATION compat)
# With this link, compat serves as INTELFPGAOCLSDKROOT.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/compat/host")
file(CREATE_LINK ../include "${PROJECT_BINARY_DIR}/compat/host/include" SYMBOLIC)
# Older Makefiles name the SDK's own runtime, alteracl.
foreach(library IN ITEMS OpenCL alteracl)
  configure_file(compat/loader.ld "${PROJECT_BINARY_DIR}/compat/host/linux64/lib/lib${library}.so" COPYONLY)
endforeach()
install(DIRECTORY "${PROJECT_BINARY_DIR}/compat/host" DESTINATION compat)

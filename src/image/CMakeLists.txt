find_path(OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)

# The build id has a source file to itself, so a new one costs little more than a link.
set(id_patterns abi/* base/* builtins/* compiler/* image/* tools/weftc/*)
list(TRANSFORM id_patterns PREPEND "${PROJECT_SOURCE_DIR}/src/")
file(GLOB_RECURSE id_inputs CONFIGURE_DEPENDS ${id_patterns})
list(FILTER id_inputs INCLUDE REGEX "/[^./][^/]*\\.(cl|cmake|cpp|def|h|inc|ll|py|txt)$")
list(JOIN id_inputs "\n" id_lines)
set(id_list "${CMAKE_CURRENT_BINARY_DIR}/build_id_inputs.txt")
file(CONFIGURE OUTPUT "${id_list}" CONTENT "@id_lines@\n" @ONLY)
add_custom_command(OUTPUT build_id.cpp
  COMMAND "${CMAKE_COMMAND}" "-DINPUTS=${id_list}" -DOUTPUT=build_id.cpp "-DVERSION=${PROJECT_VERSION}"
          "-DLLVM_VERSION=${LLVM_PACKAGE_VERSION}" -P "${CMAKE_CURRENT_SOURCE_DIR}/build_id.cmake"
  DEPENDS ${id_inputs} "${id_list}"
  VERBATIM)

add_library(weft_image STATIC
  capture.cpp
  native_target.cpp
  profile.cpp
  protocol.cpp
  schedule_choice.cpp
  serialise.cpp
  spirv.cpp
  spirv_lowering.cpp
  spirv_support.cpp
  spirv_translator.cpp
  texel_format.cpp
  tuning.cpp
  variant.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp")
# The first two each need a form of SPIR-V's header that excludes the others.
set_source_files_properties(spirv_lowering.cpp spirv_support.cpp "${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp"
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(weft_image SYSTEM PRIVATE "${SPIRV_INCLUDE_DIR}")
target_include_directories(weft_image SYSTEM PUBLIC "${OPENCL_INCLUDE_DIR}")
target_compile_definitions(weft_image PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(weft_image PUBLIC weft_base)

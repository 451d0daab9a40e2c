set(library "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft/builtins.bin")
file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft")
add_custom_target(weft_builtins ALL DEPENDS "${library}")
install(FILES "${library}" DESTINATION lib/weft)

# The library is the same for every architecture, and a cross build cannot run the tool that packs it.
set(WEFT_BUILTINS "" CACHE FILEPATH "builtins.bin from another build of these sources")
if(WEFT_BUILTINS)
  add_custom_command(OUTPUT "${library}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${WEFT_BUILTINS}" "${library}" DEPENDS "${WEFT_BUILTINS}" VERBATIM)
  return()
endif()

find_program(WEFT_CLANG clang PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_file(WEFT_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/lib64/clc /usr/share/clc REQUIRED)

weft_add_compiler_program(weft_pack_builtins pack/import_libclc.cpp pack/main.cpp pack/write_library.cpp)
target_link_libraries(weft_pack_builtins PRIVATE weft_common)
set_target_properties(weft_pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# opencl-c.h declares every overload, so a definition is checked against it and may call any other.
set(opencl_flags
  -target spir64 -cl-std=CL3.0 -cl-no-stdinc -D__opencl_c_named_address_space_builtins
  -include opencl-c.h -include generic/generic.h -I "${CMAKE_CURRENT_SOURCE_DIR}"
  -O1 -Xclang -disable-llvm-passes -Xclang -no-enable-noundef-analysis -fno-convergent-functions
  -fno-strict-aliasing -Wall -Werror)

set(bitcode_files)
foreach(name IN ITEMS
    address_space assert async_copy atomic atomic_c11 bfloat16 bit_field clock common convert_to_float
    convert_to_integer dot_product enqueue error_function gamma geometric gpu gpu_image gpu_math gpu_printf image integer
    intel_sub_group load_store math_basic math_exponent math_libclc math_overloads math_remainder math_runtime pipe
    relational rtl shuffle spirv sub_group sub_group_non_uniform work_group work_item)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/library/${name}.cl")
  add_custom_command(OUTPUT ${name}.bc
    COMMAND "${WEFT_CLANG}" ${opencl_flags} -MD -MF ${name}.d -emit-llvm -c "${source}" -o ${name}.bc
    DEPENDS "${source}"
    DEPFILE ${name}.d
    COMMENT "Building OpenCL C bitcode ${name}.bc"
    VERBATIM)
  list(APPEND bitcode_files ${name}.bc)
endforeach()

add_custom_command(OUTPUT "${library}"
  COMMAND weft_pack_builtins "${library}" "${WEFT_LIBCLC}" ${bitcode_files}
  DEPENDS weft_pack_builtins "${WEFT_LIBCLC}" ${bitcode_files}
  COMMENT "Packing the built-in library"
  VERBATIM)

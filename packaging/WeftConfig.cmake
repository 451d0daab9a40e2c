# Weft's CMake package: the executable Weft::weftc, and a function that compiles kernels at build time.
#
#   weft_add_image(<name> SOURCES <file>... [OUTPUT <file>] [TARGETS <target>...]
#                  [DEFINITIONS <macro>...] [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <option>...])
if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "Weft's package needs CMake 3.21")
endif()
cmake_policy(VERSION 3.21...3.25)

if(NOT TARGET Weft::weftc)
  # A system's package reaches this folder through a link.
  file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" weft_folder)
  cmake_path(SET weft_compiler NORMALIZE "${weft_folder}/../../../bin/weftc")
  add_executable(Weft::weftc IMPORTED)
  set_target_properties(Weft::weftc PROPERTIES IMPORTED_LOCATION "${weft_compiler}")
  unset(weft_folder)
  unset(weft_compiler)
endif()

function(weft_add_image name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT "SOURCES;TARGETS;DEFINITIONS;INCLUDE_DIRECTORIES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "weft_add_image(${name}) does not know: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "weft_add_image(${name}) needs SOURCES")
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "${name}.weft")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE image)
  cmake_path(GET image PARENT_PATH image_folder)

  list(TRANSFORM arg_TARGETS PREPEND --target=)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  set(options ${arg_TARGETS} ${arg_DEFINITIONS} ${arg_OPTIONS})
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND options "-I${folder}")
  endforeach()

  set(work "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.dir")
  set(objects)
  list(LENGTH arg_SOURCES count)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME file)
    # The number keeps apart files of one name from different folders.
    list(LENGTH objects number)
    set(stem "${work}/${number}-${file}")
    if(count EQUAL 1)
      set(output "${image}")
      set(step)
    else()
      set(output "${stem}.weft")
      set(step -c)
    endif()
    list(APPEND objects "${output}")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${work}" "${image_folder}"
      COMMAND Weft::weftc ${step} ${options} -MD -MF "${stem}.d" "${source}" -o "${output}"
      DEPENDS "${source}" Weft::weftc
      DEPFILE "${stem}.d"
      COMMENT "Compiling OpenCL kernels ${file}"
      COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  if(count GREATER 1)
    # A program inherits the other options from its parts.
    list(FILTER options INCLUDE REGEX "^--(target|variant)=")
    add_custom_command(OUTPUT "${image}"
      COMMAND Weft::weftc ${options} ${objects} -o "${image}"
      DEPENDS ${objects}
      COMMENT "Linking OpenCL image ${arg_OUTPUT}"
      COMMAND_EXPAND_LISTS VERBATIM)
  endif()
  add_custom_target(${name} ALL DEPENDS "${image}" SOURCES ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES WEFT_IMAGE "${image}")
endfunction()

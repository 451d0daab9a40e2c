include("${PROJECT_SOURCE_DIR}/cmake/ClientTests.cmake")

set(tools "${PROJECT_BINARY_DIR}/hardware-tools/bin")
find_program(WEFT_VERILATOR verilator)
if(NOT WEFT_VERILATOR OR NOT EXISTS "${tools}/python" OR WEFT_SANITIZE)
  message(STATUS "The hardware's tests need 'scripts/setup --hardware', and a build without sanitizers")
  return()
endif()

set(here "${CMAKE_CURRENT_SOURCE_DIR}")
weft_add_client_test(hardware.fixed_seeds "${WEFT_PYTHON}" "${here}/fuzz-designs" run 0..30 --jobs 1 --per-model 10)
foreach(name IN ITEMS operators simulator verilog)
  weft_add_client_test(hardware.${name} "${WEFT_PYTHON}" "${here}/${name}_test.py")
endforeach()
weft_add_client_test(hardware.buses "${tools}/python" "${here}/buses_test.py")
set_property(TEST hardware.simulator hardware.verilog hardware.buses APPEND PROPERTY ENVIRONMENT_MODIFICATION
  "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/compat/bin")

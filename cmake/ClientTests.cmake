# Defines weft_add_client_test(), for tests that use the build tree as an application does: through the loader.
include_guard(GLOBAL)

find_package(OpenCL REQUIRED)
# The distribution's Python is the one that has the distribution's NumPy and PyOpenCL.
find_program(WEFT_PYTHON python3 HINTS /usr/bin REQUIRED)

function(weft_add_client_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # CUDA installs a loader that ignores OCL_ICD_VENDORS, so the distribution's must be found first.
  set(environment
    "LD_LIBRARY_PATH=path_list_prepend:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}"
    "OCL_ICD_VENDORS=set:${PROJECT_BINARY_DIR}/vendors/"
    "WEFT_CACHE_DIR=set:${PROJECT_BINARY_DIR}/test-cache/weft"
    "XDG_CACHE_HOME=set:${PROJECT_BINARY_DIR}/test-cache")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "${environment}")
endfunction()

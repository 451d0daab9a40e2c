add_subdirectory(common)
add_subdirectory(report)
add_subdirectory(analysis)
add_subdirectory(pipeline)
add_subdirectory(schedule)
add_subdirectory(passes)
add_subdirectory(frontend)
add_subdirectory(backends)

weft_add_compiler_library(weft_compiler
  compile.cpp
  cpu_library.cpp
  divide_kernels.cpp
  hardware.cpp
  lower.cpp)
target_link_libraries(weft_compiler PUBLIC weft_rtl weft_frontend)

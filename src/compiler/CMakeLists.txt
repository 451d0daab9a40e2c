add_subdirectory(report)
add_subdirectory(analysis)
add_subdirectory(transform)
add_subdirectory(frontend)
add_subdirectory(targets)
add_subdirectory(fpga)

weft_add_compiler_library(weft_compiler compile.cpp explain_code.cpp)
target_link_libraries(weft_compiler PUBLIC weft_fpga_report weft_frontend weft_report weft_targets)

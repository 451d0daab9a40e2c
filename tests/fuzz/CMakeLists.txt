# Every build compiles the targets. Only one with libFuzzer's instrumentation links them.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

add_library(fuzz_parts INTERFACE)
target_include_directories(fuzz_parts INTERFACE "${PROJECT_SOURCE_DIR}/tests")
target_include_directories(fuzz_parts SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(fuzz_parts INTERFACE weft_runtime)
if(NOT WEFT_SANITIZE MATCHES fuzzer)
  add_library(fuzz_targets OBJECT image.cpp messages.cpp options.cpp)
  target_link_libraries(fuzz_targets PRIVATE fuzz_parts)
  return()
endif()

foreach(name IN ITEMS image messages options)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_parts)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

target_sources(fuzz_options PRIVATE "${PROJECT_SOURCE_DIR}/src/compiler/frontend/options.cpp")
target_link_libraries(fuzz_options PRIVATE LLVM)

set(loader "${PROJECT_SOURCE_DIR}/src/base/os/loader.cpp")
set_source_files_properties("${loader}" PROPERTIES
  COMPILE_DEFINITIONS "dlopen=pretendOpen;dlsym=pretendFind;dlclose=pretendClose")
target_sources(fuzz_image PRIVATE "${loader}" $<TARGET_OBJECTS:weft>)
target_link_libraries(fuzz_image PRIVATE weft_gpu weft_fpga weft_cpu GTest::gtest)

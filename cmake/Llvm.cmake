# Finds LLVM and defines weft_add_compiler_library(), the only way for a target to use it.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(weft_llvm INTERFACE LLVM)
# No exception may cross an LLVM frame.
target_compile_options(weft_llvm INTERFACE -fno-exceptions)

# Parsing LLVM's headers is most of a file's build time, so they are parsed once.
file(CONFIGURE OUTPUT llvm_headers.cpp CONTENT "")
add_library(weft_llvm_headers OBJECT "${PROJECT_BINARY_DIR}/llvm_headers.cpp")
target_link_libraries(weft_llvm_headers PRIVATE weft_llvm)
target_precompile_headers(weft_llvm_headers PRIVATE
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h>
  <llvm/Transforms/Utils/Local.h>)

function(weft_add_compiler_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC weft_llvm)
  target_precompile_headers(${name} REUSE_FROM weft_llvm_headers)
endfunction()

# Lets the target's sources include the file's text, as a string literal, from NAME.inc.
function(weft_embed_text target file)
  get_filename_component(path "${file}" ABSOLUTE)
  get_filename_component(name "${file}" NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  file(CONFIGURE OUTPUT "${name}.inc" @ONLY CONTENT "R\"embedded(@text@)embedded\"\n")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

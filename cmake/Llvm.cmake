# Finds LLVM and defines weft_add_compiler_library(), the only way for a target to use it.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm NO_CMAKE_FIND_ROOT_PATH)
# Clang's headers for OpenCL suit any architecture.
set(WEFT_CLANG_HEADERS "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")
if(CMAKE_CROSSCOMPILING)
  # The target's own CMake files would insist on all of LLVM's programs, which cannot run here.
  list(TRANSFORM LLVM_INCLUDE_DIRS PREPEND "${CMAKE_FIND_ROOT_PATH}")
  string(PREPEND LLVM_LIBRARY_DIR "${CMAKE_FIND_ROOT_PATH}")
endif()

add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# No exception may cross an LLVM frame.
target_compile_options(weft_llvm INTERFACE -fno-exceptions)

# Loading the shared libraries takes twice as long as all the rest of a small kernel's build.
if(WEFT_SELF_CONTAINED OR NOT WEFT_SHARED_LLVM)
  # Debian's CMake files link every part to the shared libLLVM, so this names the archives itself. The linker
  # takes only what is used.
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  file(GLOB WEFT_CLANG_LIBRARIES "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a")
  set(WEFT_LLD_LIBRARIES "${LLVM_LIBRARY_DIR}/liblldELF.a" "${LLVM_LIBRARY_DIR}/liblldCommon.a")
  foreach(name IN ITEMS z zstd)
    find_library(WEFT_ARCHIVE_${name} lib${name}.a REQUIRED)
    list(APPEND archives "${WEFT_ARCHIVE_${name}}")
  endforeach()
  target_link_libraries(weft_llvm INTERFACE ${archives})
  target_link_options(weft_llvm INTERFACE -static-libstdc++ -static-libgcc -no-pie LINKER:--gc-sections)
else()
  find_library(WEFT_CLANG_LIBRARIES clang-cpp HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
  find_package(LLD REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/lld")
  set(WEFT_LLD_LIBRARIES lldELF)
  target_link_libraries(weft_llvm INTERFACE LLVM)
  set(WEFT_LLVM_RPATH "${LLVM_LIBRARY_DIR}")
endif()

# Parsing LLVM's headers is most of a file's build time, so they are parsed once.
file(CONFIGURE OUTPUT llvm_headers.cpp CONTENT "")
add_library(weft_llvm_headers OBJECT "${PROJECT_BINARY_DIR}/llvm_headers.cpp")
target_link_libraries(weft_llvm_headers PRIVATE weft_llvm)
target_precompile_headers(weft_llvm_headers PRIVATE
  <llvm/Analysis/AliasAnalysis.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ScalarEvolutionExpressions.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/Analysis/VectorUtils.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Target/TargetMachine.h>
  <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h>
  <llvm/Transforms/Utils/Local.h>)

function(weft_add_compiler_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC weft_llvm)
  target_precompile_headers(${name} REUSE_FROM weft_llvm_headers)
endfunction()

function(weft_add_compiler_program name)
  add_executable(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM weft_llvm_headers)
  # The precompiled headers are built for libraries, and suit only code that is compiled in the same way.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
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

// Links OpenCL C's built-in functions into a program.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Gives an internal definition to each built-in function that `module` declares, from
/// `../lib/weft/builtins.bin` beside the running executable. Other declarations are left as they are.
/// Requires: the module is for spir64, and calls the functions with the `spir_func` convention.
/// Ensures: what was added calls only itself, LLVM's intrinsics and those of `builtins/primitives.h`.
/// Where the library also has a function with `overlay` before its name, that one is linked instead.
llvm::Error linkBuiltins(llvm::Module& module, llvm::StringRef overlay = {});

/// A module with the overloads of the function called `name` in the source; null if there are none.
llvm::Expected<std::unique_ptr<llvm::Module>> loadOverloads(llvm::StringRef name, llvm::LLVMContext& context);

} // namespace weft::compiler

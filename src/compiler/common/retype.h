#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Changes types throughout a module, in its variables, functions and instructions, and within other types.
/// `replacement` gives null for a type that is to stay. Casts between address spaces that become one are
/// dropped.
void replaceTypes(llvm::Module& module, llvm::function_ref<llvm::Type*(llvm::Type*)> replacement);

} // namespace weft::compiler

#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Asks for full unrolling of the short loops that index private arrays, which can then live in registers.
/// Returns whether there are any.
bool markPrivateArrayLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

} // namespace weft::compiler

// Inline assembly, which a portable module cannot hold.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Replaces each statement without instructions by what it does, and removes those that cannot run. An error
/// gives the line of each other one that a kernel can reach. Unless `isWholeProgram`, one that only another
/// object could reach stays.
llvm::Error removeInlineAssembly(llvm::Module& module, bool isWholeProgram);

} // namespace weft::compiler

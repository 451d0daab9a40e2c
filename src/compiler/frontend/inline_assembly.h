// Inline assembly, which a portable module holds only for NVIDIA's GPUs.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Replaces each statement without instructions by what it does, and removes those that cannot run. An error
/// gives the line of each other one that a kernel can reach. Unless `isWholeProgram`, one that only another
/// object could reach stays. With `keepsPtx`, all that have instructions stay.
llvm::Error removeInlineAssembly(llvm::Module& module, bool isWholeProgram, bool keepsPtx);

} // namespace weft::compiler

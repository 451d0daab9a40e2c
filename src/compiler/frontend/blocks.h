// The blocks that kernels enqueue.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Marks a kernel that runs a block. Its first argument points to a copy of the block's literal, and the rest
/// are the block's own.
constexpr llvm::StringLiteral blockAttribute = "weft-block";

/// Makes pointers of queues and device events, as translators of SPIR-V do, and keeps the blocks of one
/// source from clashing with another's.
void hideBlocks(llvm::Module& module);

/// Gives each block that is enqueued or queried a kernel, whose name then stands for it in those calls.
/// Requires the whole program. Returns whether there was any.
bool makeBlockKernels(llvm::Module& module);

} // namespace weft::compiler

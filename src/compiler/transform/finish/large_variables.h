#pragma once

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Moves the large variables of an entry point from the stack to the workspace, after its first `used` bytes.
/// Returns the workspace's new size.
uint64_t moveLargeVariables(llvm::Function& entry, uint64_t used);

} // namespace weft::compiler

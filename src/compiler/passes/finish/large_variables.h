#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Moves the large variables of an entry point from the stack to the workspace, after the context, and notes
/// the workspace's size.
llvm::Error moveLargeVariables(Lowering& lowering);

} // namespace weft::compiler

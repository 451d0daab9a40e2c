#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Gives the operands of inline assembly back the constraints of the source, which the front end made
/// portable.
void restoreConstraints(llvm::Function& function, Lowering& lowering);

/// Such code may read the ids of its thread, or work with other threads, or write anywhere.
bool hasInlinePtx(const llvm::Function& item);

} // namespace weft::compiler

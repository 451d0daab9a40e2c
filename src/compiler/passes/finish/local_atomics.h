#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Turns atomic operations on local memory into plain ones: one thread runs the whole group.
/// Requires: an entry point, in which each such operation stands for one work-item's, or for a whole
/// vector's.
void lowerLocalAtomics(llvm::Function& entry, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// Unrolls the innermost loops that read global memory and write nothing, so that a thread can wait for the
/// loads of several turns at once.
/// Requires: loops are rotated.
void unrollReadingLoops(Kernel& kernel, Lowering& lowering);

/// In such loops, moves the loads that every turn makes above the branches in the body.
void hoistLoadsInReadingLoops(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

// Gives code that is spelled element by element the short vectors that its author might have written.
#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// Starts from runs of neighbouring stores, and from vectors that are built element by element. Where all
/// elements come by the same operations from neighbouring loads, other vectors, constants and shared values,
/// those become operations on vectors.
void rebuildVectors(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

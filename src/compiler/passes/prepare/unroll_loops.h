#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Unrolls the short loops over private arrays, over the elements of a vector and over neighbouring stores,
/// and those that LLVM would.
void unrollShortLoops(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

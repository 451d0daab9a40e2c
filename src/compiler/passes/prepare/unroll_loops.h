#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// For `unrollShortLoops` to carry out.
void requestFullUnrolling(llvm::Loop& loop);

/// Unrolls the short loops over private arrays, over the elements of a vector and over neighbouring stores,
/// and those that LLVM would.
void unrollShortLoops(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// A copy in the form in which shapes show its guards.
llvm::Function* copyForTile(llvm::Function& item, Optimiser& optimiser);

/// Chooses how many work-items a thread runs, if the kernel ignores its groups. A short kernel needs several
/// to keep enough bytes in flight. In a loop they share loads, as the elements of a product of matrices do.
void chooseTile(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

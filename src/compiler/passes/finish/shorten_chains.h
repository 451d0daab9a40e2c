#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Regroups sums and bitwise operations of integers deep in a chain, as in a hash function, so that the
/// operand which is ready last passes through one operation. LLVM groups them by rank, and puts constants
/// last.
void shortenChains(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Gives addresses in loops one form: a start that the loop does not change, and an offset in 64 bits. LLVM
/// then sees that `a[first + i * n + k]` moves on with `k`, however the sum is bracketed. It comes before
/// LICM, which would regroup the sum and forget that it cannot overflow.
void splitIndices(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Makes integer division by zero, and of the least integer by -1, give some value instead of trapping.
/// Requires: no optimisation has yet drawn conclusions from those being undefined.
/// Ensures: a divisor that was the same for all work-items still is.
void guardDivision(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Under relaxed maths, divides vectors of floats by refining the CPU's estimate of the reciprocal. LLVM
/// would do that too, but its result is a NaN for a divisor of zero or infinity. Programs rely on `x / (1 +
/// exp(-x))` all the same.
void refineQuotients(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Under relaxed maths, divides vectors of floats by refining AVX-512's estimate of the reciprocal, and keeps
/// LLVM from doing so itself. LLVM's result is a NaN for a divisor of zero or infinity, and with the coarser
/// estimate of older CPUs it misses exact quotients. Programs rely on both, as in `x / (1 + exp(-x))` and
/// `(int)(i / 2.0f)`.
void refineQuotients(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

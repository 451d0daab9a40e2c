#pragma once

#include "compiler/backends/gpu/gpu_operations.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Replaces the primitives for approximations and reciprocal roots by the GPU's instructions.
void lowerApproximations(llvm::Function& function, Lowering& lowering);

/// Converting to an integer and back takes two slow instructions. Rounding does the same in one, or in three
/// fast ones, for all numbers that the integer can hold.
void shortenTruncations(llvm::Function& function, Lowering& lowering);

/// Makes the divisions of floats that OpenCL lets be inexact use the GPU's shorter sequences.
void shortenDivisions(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/backends/gpu/gpu_operations.h"
#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Replaces the primitives for approximations and reciprocal roots by the GPU's instructions.
void lowerApproximations(llvm::Function& function, Lowering& lowering);

/// Makes the divisions of floats that OpenCL lets be off by 2.5 ULP use NVIDIA's shorter sequence. It comes
/// last, since LLVM cannot optimise the result.
void shortenDivisions(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/transform/gpu/gpu_operations.h"

namespace weft::compiler {

/// Replaces the primitives for approximations and reciprocal roots by the GPU's instructions.
void lowerApproximations(llvm::Function& function, const GpuOperations& operations);

/// Makes the divisions of floats that OpenCL lets be off by 2.5 ULP use NVIDIA's shorter sequence. It comes
/// last, since LLVM cannot optimise the result.
void shortenDivisions(llvm::Function& function);

} // namespace weft::compiler

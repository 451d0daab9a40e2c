#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Turns the primitives for dot products of bytes into the target's instructions, where it has any.
void lowerDotProducts(llvm::Function& function, Lowering& lowering);

/// Turns them into plain arithmetic.
void expandDotProducts(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

// Variants of a GPU's kernel must give the bits of its general code, however relaxed its maths.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Fuses what the source lets be fused, and takes every freedom about rounding from later passes. It comes
/// before any fact about the launch is known.
void settleMaths(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

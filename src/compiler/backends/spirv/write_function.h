#pragma once

#include "compiler/backends/spirv/declarations.h"

namespace weft::compiler::spirv {

/// Writes a function's definition, or its import. Refuses each instruction that SPIR-V has no match for.
/// Requires: `prepareModule` has run.
void writeFunction(const llvm::Function& function, Declarations& declarations, Binary& binary);

} // namespace weft::compiler::spirv

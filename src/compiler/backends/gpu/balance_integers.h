#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// On NVIDIA's GPUs, logic, shifts and additions share one unit, and multiplications have another. In a block
/// that is mostly the former, as a hash is, this makes additions multiply by a one that the driver cannot
/// see.
void balanceIntegerUnits(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

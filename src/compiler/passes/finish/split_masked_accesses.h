#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// For SVE with 128-bit registers: cuts or pads each masked load and store to whole registers. There LLVM
/// makes a predicated instruction only of those, and of any other a branch for each lane.
void splitMaskedAccesses(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

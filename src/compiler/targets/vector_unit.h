// What a CPU's SIMD unit can do, for Weft's passes and for LLVM's.
#pragma once

#include "compiler/analysis/costs.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

VectorUnit vectorUnitOf(const llvm::TargetMachine& machine);

/// Makes `kernel`, and every function that is later made from it, use exactly the extensions of `machine`.
void setTargetAttributes(llvm::Function& kernel, const llvm::TargetMachine& machine, const VectorUnit& unit);

} // namespace weft::compiler

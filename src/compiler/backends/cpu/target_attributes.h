// What a CPU's SIMD unit can do, for Weft's passes and for LLVM's.
#pragma once

#include "compiler/analysis/vector_unit.h"
#include "compiler/pipeline/lowering.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// `features` are as `image::NativeCode::features`.
VectorUnit vectorUnitOf(const llvm::TargetMachine& machine, llvm::ArrayRef<std::string> features);

/// Makes the kernel, and every function that is later made from it, use exactly the extensions of the
/// machine.
void setTargetAttributes(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

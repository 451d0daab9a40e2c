// A compiler that works out the hardware's approximation of a constant gets other bits than the hardware
// does. Variants know more constants than the general code, and must still agree with it.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Keeps LLVM from working out AMD's approximations. It comes before any fact about the launch is known.
void fenceApproximations(llvm::Function& function, Lowering& lowering);

/// Does the same for NVIDIA's driver and AMD's back end, and removes the fences. It comes after all
/// optimisation.
void hideConstantsFromDriver(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

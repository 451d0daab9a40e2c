#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Gives a scalar store to each lane of a masked store that is known to be the only one of its register.
/// Where LLVM 22 does that itself, it forgets a truncation that it has folded into the store, and writes too
/// many bytes.
void storeLoneLanes(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

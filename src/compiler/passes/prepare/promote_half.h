#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// For CPUs without `half` arithmetic: computes each multiply-add that may be contracted in `float`, which
/// saves rounding its product to `half` and converting that back.
void promoteHalfMultiplyAdds(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

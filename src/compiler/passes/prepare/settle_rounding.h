#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Decides how each multiply-add rounds, so that no fact of a variant and no schedule can. LLVM would round
/// the product of two constants, and fuse any other. The freedom to ignore the sign of zero, which gains
/// little, goes too.
void settleRounding(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

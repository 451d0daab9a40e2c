#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// For SVE with registers wider than NEON's: makes each shuffle of SVE's own permutations. LLVM moves most
/// that have several sources one element at a time, and crashes on some.
void lowerSveShuffles(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

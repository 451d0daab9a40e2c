#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Turns recursion into loops where the calls come last, and unrolls it where constant arguments end it. What
/// is left is for the inliner to refuse.
llvm::Error removeRecursion(Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"
#include "image/image.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Moves the body of `kernel` to an item function, and turns work-item queries and `local` variables into its
/// parameters. Parameters carry the ranges of ids, so that casts of them to `int` fold away.
/// Requires: calls are inlined.
void makeItemFunction(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Gives a width to each innermost loop of a scalar region whose iterations are worth putting into vectors,
/// and that LLVM's own vectoriser would leave.
void chooseLoopWidths(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

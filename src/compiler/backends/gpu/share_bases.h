#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Makes addresses that differ by a constant, as a stencil's do, offsets from one pointer. An instruction
/// holds the offset for nothing, and LLVM can see which accesses are the same or neighbours.
void shareBases(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

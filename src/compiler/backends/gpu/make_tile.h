#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// An item function that runs the kernel's whole tile, given the ids of its first work-item. Where a guard
/// parts them, it runs them one by one. Those of a row are neighbours if that gives aligned wide accesses,
/// and otherwise a warp apart, which this notes in `kernel.code`. Null if neither can be done.
llvm::Function* makeTile(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include <llvm/Pass.h>

namespace weft::compiler {

/// A pass that cuts very long blocks into pieces. Instruction selection and scheduling take time that grows
/// with the square of a block's length. The back end joins the pieces again once registers are allocated.
/// Requires: CodeGenPrepare, which would join them at once, does not run afterwards.
llvm::FunctionPass* createSplitLongBlocksPass();

} // namespace weft::compiler

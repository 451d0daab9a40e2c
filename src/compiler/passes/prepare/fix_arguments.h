#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Puts the variant's integers, and the buffers that it knows to be the same, in the place of their
/// arguments.
llvm::Error fixArguments(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

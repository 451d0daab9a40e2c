#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Lists the integers that are worth knowing, and the buffers that are only read.
void noteArguments(Kernel& kernel);

/// Fills in the facts of `kernel.code` that follow from the item function alone, and sizes the context.
/// Fails if the kernel allocates memory at run time.
llvm::Error measureKernel(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

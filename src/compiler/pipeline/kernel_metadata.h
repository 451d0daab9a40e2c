// Writes what passes know of the kernels into the IR, so that a pipeline can be stopped and taken up again.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// The module as text, with the kernels in its metadata.
std::string printWithKernels(Lowering& lowering);

bool holdsKernels(const llvm::Module& module);

/// Moves the kernels of such a module to `lowering`.
llvm::Error takeKernels(Lowering& lowering);

} // namespace weft::compiler

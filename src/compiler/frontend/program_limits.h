// The limits on a program's memory.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Refuses a whole program with variables that are too large.
llvm::Error checkVariableSizes(const llvm::Module& module);

/// Refuses kernels that turned out to need too much private memory.
llvm::Error checkPrivateMemory(llvm::ArrayRef<image::KernelCode> kernels);

} // namespace weft::compiler

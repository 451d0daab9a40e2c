// The limits on a program's code and memory.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Refuses a whole program with variables that are too large.
llvm::Error checkVariableSizes(const llvm::Module& module);
/// Refuses a kernel that would be too large with all of its calls inlined. It takes time in proportion to the
/// module as it is.
llvm::Error checkInlinedSizes(const llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels);

/// Refuses kernels that turned out to need too much private memory.
llvm::Error checkPrivateMemory(llvm::ArrayRef<image::KernelCode> kernels);

} // namespace weft::compiler

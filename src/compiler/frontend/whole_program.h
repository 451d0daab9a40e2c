// From a portable module to one that is complete in itself.
#pragma once

#include "image/image.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Drops whatever `kernels` cannot reach, and hides all else.
void keepOnly(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels);

/// Does that, and links in the built-in functions that the rest calls.
/// An error names each function or variable that is still used but not defined, or a limit that is passed.
/// `overlay` is as for `linkBuiltins`. Calls of `primitive::hardwareHints` go, unless `keepsHardwareHints`.
/// Ensures: only `kernels` are visible outside the module, and it declares nothing but LLVM's intrinsics and
/// those of `builtins/primitives.h`.
llvm::Error makeWholeProgram(llvm::Module& module, llvm::ArrayRef<image::KernelInfo> kernels,
                             llvm::StringRef overlay = {}, bool keepsHardwareHints = false);

} // namespace weft::compiler

#pragma once

#include "compiler/frontend/options.h"

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Gives what any version of `llvm-spirv` has made the form of a module from OpenCL C.
llvm::Error adaptTranslation(llvm::Module& module, const BuildOptions& options);

} // namespace weft::compiler

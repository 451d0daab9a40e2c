#pragma once

#include "compiler/frontend/options.h"
#include "image/protocol.h"

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// The portable module for a request whose source is SPIR-V.
llvm::Expected<std::unique_ptr<llvm::Module>>
readSpirv(const image::Request& request, const BuildOptions& options, llvm::LLVMContext& context);

} // namespace weft::compiler

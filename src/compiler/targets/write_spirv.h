#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// The portable module as SPIR-V, from LLVM's back end. The module is used up.
llvm::Expected<std::string> writeSpirv(llvm::Module& module);

} // namespace weft::compiler

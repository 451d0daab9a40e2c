#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// The portable module as SPIR-V for OpenCL, or an error that names what SPIR-V cannot express. The module is
/// used up.
llvm::Expected<std::string> writeSpirv(llvm::Module& module);

} // namespace weft::compiler

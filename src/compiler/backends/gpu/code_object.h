// AMD's code objects: the ELF files that HIP loads.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Asks for a form of code object that every ROCm from 6.0 on loads, and for none of that runtime's services
/// to kernels. Does nothing for another vendor.
/// Requires: no recursion.
llvm::Error describeCodeObject(Lowering& lowering);

/// Requires: `prepareForCodegen`.
llvm::Expected<std::string> makeCodeObject(llvm::Module& module, llvm::TargetMachine& machine);

} // namespace weft::compiler

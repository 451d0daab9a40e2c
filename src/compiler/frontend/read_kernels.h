#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Reads a program's bitcode, but of its functions only those that the named kernels and the constructors
/// reach. The others become declarations.
llvm::Expected<std::unique_ptr<llvm::Module>>
readKernels(llvm::StringRef bitcode, llvm::ArrayRef<llvm::StringRef> names, llvm::LLVMContext& context);

} // namespace weft::compiler

#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Reads and verifies LLVM's text or bitcode. `name` is for messages.
llvm::Expected<std::unique_ptr<llvm::Module>> readIr(const std::string& bytes, llvm::StringRef name,
                                                     llvm::LLVMContext& context);

} // namespace weft::compiler

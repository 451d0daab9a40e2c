#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft::compiler {

/// Replaces calls to `__weft_math_*`, at any width, by calls through `abi::importTable` that each fill one
/// register. Returns the names that belong in the table.
std::vector<std::string> importMath(llvm::Module& module, unsigned registerBits);

} // namespace weft::compiler

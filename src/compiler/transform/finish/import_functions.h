#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft::compiler {

/// Makes calls to `__weft_import_*` and `__weft_math_*` go through `abi::importTable`. Maths of any width
/// becomes calls that each fill one register. Returns the names that belong in the table.
std::vector<std::string> importFunctions(llvm::Module& module, unsigned registerBits);

} // namespace weft::compiler

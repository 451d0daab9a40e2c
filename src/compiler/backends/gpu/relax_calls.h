#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Where unsafe maths lets a built-in function be as coarse as the hardware's approximation, calls that
/// instead. Requires: the library is not linked yet.
void relaxCalls(llvm::Module& module);

} // namespace weft::compiler

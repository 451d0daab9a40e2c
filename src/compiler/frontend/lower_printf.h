// Turns printf's variable arguments into memory that the runtime can read.
#pragma once

#include <llvm/IR/Module.h>

namespace weft::compiler {

/// Replaces each call of `printf` by stores of its arguments and a call of the import `printf`, as
/// abi/printf.h describes. Only that call need run lane by lane.
void lowerPrintf(llvm::Module& module);

} // namespace weft::compiler

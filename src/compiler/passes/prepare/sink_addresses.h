#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Moves the arithmetic that forms the address of a vector's load or store to just before it, unless
/// something earlier uses it. So where the source worked out an address makes no difference to the code.
void sinkVectorAddresses(llvm::Function& function, Lowering&);

} // namespace weft::compiler

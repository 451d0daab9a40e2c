#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft::compiler {

/// Makes calls to imports and to imported maths go through `abi::importTable`. Maths of any width
/// becomes calls that each fill one register. Lists the names that belong in the table.
llvm::Error importFunctions(Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// Branches around a relaxed atomic update of an integer that would change nothing, such as adding an empty
/// bin of a histogram, or offering a minimum that is not the least. A locked instruction would take the cache
/// line from every other core.
/// Requires: `order-locks`, so that no update that work-items wait by is relaxed.
void skipIdleAtomics(llvm::Function& entry, Lowering& lowering);

} // namespace weft::compiler

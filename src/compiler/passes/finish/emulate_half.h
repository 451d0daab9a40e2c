#pragma once

#include "compiler/pipeline/lowering.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// For CPUs that cannot convert `half`: computes vectors of it in `float`, and converts them with integer
/// arithmetic. The back end would make several calls for each element, and take minutes over long vectors.
void emulateHalfVectors(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"
#include "image/image.h"

#include <llvm/IR/Function.h>

namespace weft::compiler {

/// One with the fixed parameters, then those of `source`, and then a pointer for each `local` variable.
llvm::Function* declareItemFunction(llvm::Function& source, size_t localVariables);

/// Turns a routine's work-item queries into its parameters. Requires: its own callees have had theirs turned.
void lowerRoutineQueries(llvm::Function& routine, const image::Variant& variant);

/// Moves the body of `kernel` to an item function, and turns work-item queries and `local` variables into its
/// parameters. Parameters carry the ranges of ids, so that casts of them to `int` fold away.
/// Requires: calls are inlined.
void makeItemFunction(Kernel& kernel, Lowering& lowering);

/// The same in two steps. The first knows nothing of the variant but the width of its ids, and the second
/// takes in its sizes.
void makeGeneralItemFunction(Kernel& kernel, Lowering& lowering);
void fixSizes(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler

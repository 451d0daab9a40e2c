#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Makes an item function of each routine that the kernels call.
/// Requires: all other calls are inlined, and the kernels are no item functions yet.
/// Ensures: routines ask for no ids, take no structure by value, and say whether they read or write memory.
/// The kernels' calls have poison for all fixed parameters, which `makeItemFunction` fills in.
llvm::Error makeRoutines(Lowering& lowering);

} // namespace weft::compiler

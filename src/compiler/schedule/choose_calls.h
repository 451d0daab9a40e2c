#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Marks the functions that are to be routines: those that say `noinline`, and in a large kernel those whose
/// copies would add most to it. Fails if a kernel passes the limit on instructions even so.
llvm::Error chooseCalls(Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// Rewrites the casts and parameters on which LLVM 22's back end for AArch64 would crash.
llvm::Error avoidArmFaults(Lowering& lowering);

} // namespace weft::compiler

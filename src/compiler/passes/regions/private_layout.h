#pragma once

#include "compiler/pipeline/context_layout.h"
#include "compiler/pipeline/lowering.h"
#include "compiler/report/decisions.h"

namespace weft::compiler {

/// Gives each work-item its part of every private variable that is still in memory. Those that last across a
/// barrier move to the context. Where every access to an array is known, in routines too, it is stored as
/// `[element][work-item]`, so that a uniform index is one vector access. Ensures: each remaining `alloca`
/// stands for `Param::LaneCount` times its size, shared by the lanes.
llvm::Error layOutPrivateMemory(Lowering& lowering);

} // namespace weft::compiler

#pragma once

#include "compiler/report/decisions.h"
#include "compiler/transform/regions/context_layout.h"

namespace weft::compiler {

/// Gives each work-item its part of every private variable that is still in memory. Those that last across a
/// barrier move to the context. Where every access to an array is known, it is stored as
/// `[element][work-item]`, so that a uniform index is one vector access. Ensures: each remaining `alloca`
/// stands for `Param::LaneCount` times its size, shared by the lanes.
void layOutPrivateMemory(llvm::Function& function, ContextLayout& context, Decisions& decisions);

} // namespace weft::compiler

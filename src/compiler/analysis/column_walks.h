// Loops in which accesses meet a new cache line in each iteration, as in `b[k * n + i]`.
#pragma once

#include "compiler/analysis/shape_analysis.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler {

/// Requires a load or a store within `loop`.
bool walksColumn(llvm::Instruction& access, const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

/// The one outermost loop of a function without barriers, if it has just one and that has no other inside.
llvm::Loop* findInterchangeableLoop(const llvm::Function& function, const llvm::LoopInfo& loops);

} // namespace weft::compiler

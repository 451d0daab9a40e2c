// Which threads of an NVIDIA warp take part in each operation of a sub-group.
#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// An `i32` with a bit for each work-item of the sub-group that reaches a block, available at its start.
using WarpMasks = llvm::DenseMap<const llvm::BasicBlock*, llvm::Value*>;

/// NVIDIA's threads part at a branch and need not meet again, so the hardware's active mask may hold only
/// some of those that the source brings together. This computes the mask from the control flow instead, with
/// a vote at each divergent branch, for every block that holds a cross-lane primitive. It may restructure the
/// function. Requires: an item function in which the queries of sub-group ids are lowered.
WarpMasks computeWarpMasks(llvm::Function& item, Optimiser& optimiser);

/// An instruction whose mask is not a constant first has the warp compare its masks, which takes far longer
/// than the instruction. This gives each a copy for the whole warp. It comes last.
void specialiseFullWarps(llvm::Function& function, Lowering& lowering);

} // namespace weft::compiler

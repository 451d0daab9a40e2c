// Finds loops in which a work-item may be waiting for another.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace weft::compiler {

/// A read through which another work-item may decide when a loop ends, or null. In lock step the lane that
/// could end the wait would never get to run. Every such loop counts, unless `endsUnaided` proves otherwise.
const llvm::Instruction* findSpinWait(const llvm::LoopInfo& loops);
const llvm::Instruction* findSpinWait(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

/// Whether a work-item can learn from this instruction what others have done since the last barrier: an
/// atomic or volatile read, or a call on a pipe, whose result is used.
bool observesOthers(const llvm::Instruction& instruction);

} // namespace weft::compiler

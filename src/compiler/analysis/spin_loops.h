// Finds loops in which a work-item may be waiting for another.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace weft::compiler {

/// An atomic or volatile read that decides when a loop ends, or null. In lock step the lane that could end
/// the wait would never get to run. A compare-and-exchange that retries with a fresh value does not count:
/// some lane succeeds in every round.
const llvm::Instruction* findSpinWait(const llvm::LoopInfo& loops);
const llvm::Instruction* findSpinWait(const llvm::Loop& loop);

} // namespace weft::compiler

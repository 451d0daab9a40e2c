// Proofs that a loop over atomic operations waits for nobody.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace weft::compiler {

/// Whether work-items that run the loop in lock step all leave it, even if every other stands still. That is
/// proved for two forms:
/// - It repeats only after a compare-and-exchange with the value last read has failed. So some lane succeeds,
///   and leaves, in every round.
/// - It repeats only while a ticket from a counter that it raises, and never lowers, is below a bound.
bool endsUnaided(const llvm::Loop& loop, const llvm::DominatorTree& dominators);

} // namespace weft::compiler

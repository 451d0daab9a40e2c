// The unrolling that the source asks for, done as hardware does it: with no loop for the remainder.
#pragma once

#include "compiler/common/fpga_design.h"
#include "compiler/pipeline/optimiser.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler::fpga {

/// Keeps the loops of a built-in function out of the report.
void hideLoops(llvm::Function& builtin, Optimiser& optimiser);
bool isHidden(const llvm::Loop& loop);

/// A large loop over private variables alone, such as a long shift register's, counts as fully unrolled but
/// is left as it is: its copies would take minutes to make, and hold no access of global memory or of a
/// channel.
bool isImplied(const llvm::Loop& loop);

/// Adds the loops that are gone to the design.
/// Ensures: the others are in loop-simplify form, and hold no arithmetic that is invariant in them.
void unrollAsRequested(llvm::Function& kernel, Optimiser& optimiser, KernelDesign& design);

/// Makes the copies after all, but of innermost loops that run more than `mostTrips` times.
void unrollImplied(llvm::Function& kernel, Optimiser& optimiser, unsigned mostTrips = UINT_MAX);

/// Moves arithmetic out of the loops in which it is invariant. No operation traps in hardware, so even a
/// division moves.
void hoistInvariants(llvm::Function& kernel, Optimiser& optimiser);

/// Those of Intel's dialect, each as its name and its arguments.
std::vector<std::string> pragmasOf(const llvm::Loop& loop);

/// How often the body of the loop now runs, if that is a constant.
std::optional<uint64_t> tripsOf(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

/// All but the dependences of a loop that remains.
LoopDesign describeRemainingLoop(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

} // namespace weft::compiler::fpga

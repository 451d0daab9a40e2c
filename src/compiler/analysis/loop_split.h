// Which work of an innermost loop may run for several iterations at once, and which has to keep its order.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace weft::compiler {

/// The free work of up to so many iterations may all run before any of their ordered work.
constexpr unsigned stripLength = 64;

/// A phi whose value follows from the number of the iteration.
struct Counter {
  llvm::PHINode* phi;
  /// An addition, subtraction or shift of the phi by an invariant, or an address a fixed way beyond it.
  llvm::Instruction* step;
};

using InstructionSet = llvm::DenseSet<const llvm::Instruction*>;

struct LoopSplit {
  llvm::Loop* loop = nullptr;
  llvm::SmallVector<Counter> counters;
  /// The header's other phis.
  llvm::SmallVector<llvm::PHINode*> carried;
  /// What rests on an earlier iteration, through a phi, memory or a branch. All else is free.
  InstructionSet ordered;
  /// The free values that ordered work takes over, and those that it works out again, with the branches that
  /// lead to it.
  llvm::SmallVector<llvm::Instruction*> passed;
  InstructionSet repeated;
  /// An iteration that runs none of these has no ordered work.
  llvm::DenseSet<const llvm::BasicBlock*> busyBlocks;
  bool isAlwaysBusy = false;
  /// Where the ways from each branch meet again.
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> joins;
};

/// Empty unless the loop is counted, leaves only at its end, and has nothing but arithmetic and plain
/// accesses. Requires the form that `normalise` ensures.
std::optional<LoopSplit> splitLoop(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses);

/// The loop's attribute that gives the number of its iterations in a vector.
constexpr llvm::StringLiteral loopWidthTag = "weft.loop.width";

} // namespace weft::compiler

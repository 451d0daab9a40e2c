// How a vector of work-items moves through a function whose branches may send lanes different ways.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace weft::compiler {

/// Partial linearisation (Moll and Hack, 2018). The blocks are put in one order; the vector always goes on
/// to the first block for which some lane may be waiting. A uniform branch stays a branch, and a divergent
/// one leaves both successors waiting. The same walk shows where lanes meet again, so it serves as the
/// analysis of control divergence too.
/// Requires: a reducible function in loop-simplify form, without unreachable blocks.
class ControlPlan {
public:
  /// A block, the end of one iteration of a loop, or (with neither, and last) the function's exit.
  struct Step {
    llvm::BasicBlock* block = nullptr;
    llvm::Loop* endOf = nullptr;
    /// The nearest dominator that runs at most once each time this step does.
    unsigned anchor = 0;
    /// Every lane that ran the anchor runs this step.
    bool keepsLanes = true;
    /// Every lane that entered the function runs this step.
    bool hasAllLanes = true;
    /// Lanes arrive by different edges, or from different iterations, so phis must blend.
    bool joins = false;
    /// Where the vector goes next: for each successor of a uniform branch, or else once.
    llvm::SmallVector<unsigned, 2> next;
    /// Where it goes instead if no lane is here; 0 if that cannot happen.
    unsigned skip = 0;
  };

  ControlPlan(llvm::Function& function, const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops);

  /// Takes effect at the next `update`. Returns whether this is news.
  bool markDivergent(const llvm::BasicBlock* branching) { return divergentBranches.insert(branching).second; }
  void update();

  llvm::ArrayRef<Step> steps() const { return order; }
  unsigned indexOf(const llvm::BasicBlock* block) const { return blockSteps.at(block); }
  const Step& stepOf(const llvm::BasicBlock* block) const { return order[indexOf(block)]; }
  /// The step that the edge leads to, which for a back edge is the end of its loop.
  unsigned targetOf(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;

  bool diverges(const llvm::BasicBlock* branching) const { return divergentBranches.contains(branching); }
  /// Whether lanes may leave the loop in different iterations or by different exits.
  bool diverges(const llvm::Loop* loop) const { return divergentLoops.contains(loop); }
  bool headsDivergentLoop(const llvm::BasicBlock* block) const {
    return loops.isLoopHeader(block) && diverges(loops.getLoopFor(block));
  }

private:
  /// A step for which lanes may be waiting.
  struct Waiting {
    unsigned target;
    unsigned lastSource;
    bool joins;
  };
  using WaitList = llvm::SmallVector<Waiting, 4>;

  void appendLoop(llvm::Loop* loop, llvm::ArrayRef<llvm::BasicBlock*> blocks);
  void walk();
  void visitBlock(unsigned index, WaitList waiting, std::vector<WaitList>& arrivals);
  unsigned advance(const llvm::Loop* within, const WaitList& waiting, std::vector<WaitList>& arrivals);

  const llvm::LoopInfo& loops;
  std::vector<Step> order;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> blockSteps;
  llvm::DenseMap<const llvm::Loop*, unsigned> loopEnds;
  llvm::DenseSet<const llvm::BasicBlock*> divergentBranches;
  llvm::DenseSet<const llvm::Loop*> divergentLoops;
};

} // namespace weft::compiler

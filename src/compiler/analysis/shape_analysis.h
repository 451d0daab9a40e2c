// The shape of every value in an item function, and the control flow that follows from them.
#pragma once

#include "compiler/analysis/control_plan.h"
#include "compiler/analysis/shape.h"

namespace weft::compiler {

/// The work-items that are compared with each other.
struct Scope {
  /// Neighbours along this dimension, which run in lock step; without one, the whole group.
  std::optional<unsigned> dimension;
  /// Treat guards that come before any effect as uniform. Code must test that they are, and give up if not.
  bool assumeGuards = false;
  /// Private memory is not laid out, so each work-item's variables have the same addresses.
  bool isBeforeLayout = false;
  /// For a routine, the shapes of all of its parameters.
  std::vector<Shape> parameters{};

  auto operator<=>(const Scope&) const = default;
};

/// Requires: the form that `normalise` ensures, with private memory laid out unless the scope says otherwise.
class ShapeAnalysis {
public:
  ShapeAnalysis(llvm::Function& function, Scope wanted);
  ShapeAnalysis(const ShapeAnalysis&) = delete;

  Shape operator()(const llvm::Value* value) const { return shapes.lookup(value); }

  llvm::Function& function() const { return analysed; }
  std::optional<unsigned> dimension() const { return scope.dimension; }
  const ControlPlan& control() const { return plan; }
  llvm::DominatorTree& dominators() const { return dominatorTree; }
  llvm::LoopInfo& loops() const { return loopInfo; }

private:
  void seed();
  void findAssumableGuards();
  void findUnsteadyLoads();
  bool propagate();
  bool markDivergentBranches();
  bool restsOnTooManyGuesses(const llvm::Instruction& instruction);
  Shape shapeOf(const llvm::Instruction& instruction, bool joins) const;

  llvm::Function& analysed;
  Scope scope;
  // Mutable only because LLVM's other analyses take them so.
  mutable llvm::DominatorTree dominatorTree;
  mutable llvm::LoopInfo loopInfo;
  ControlPlan plan;
  llvm::DenseMap<const llvm::Value*, Shape> shapes;
  llvm::DenseSet<const llvm::BasicBlock*> mayAssume;
  /// For a guessed shape, the longest chain of guesses that leads to it since a phi.
  llvm::DenseMap<const llvm::Value*, unsigned> guessCounts;
  /// Loads that may give each work-item of a group another value, even from one address.
  llvm::DenseSet<const llvm::LoadInst*> unsteadyLoads;
};

/// The value that a block's terminator branches on, if any.
llvm::Value* branchCondition(const llvm::BasicBlock& block);

} // namespace weft::compiler

// Estimates of how long an item function takes at each vector width.
#pragma once

#include "compiler/analysis/accesses.h"
#include "compiler/pipeline/lowering.h"
#include "compiler/schedule/cost_table.h"

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

/// Figures are cycles for one work-item on a typical out-of-order core; only their ratios matter. Each loop
/// costs the larger of its throughput and the latency of its carried chains, plus spills.
class CostModel {
public:
  CostModel(const ShapeAnalysis& shapes, Lowering& lowering);

  /// A width of 1 means scalar code.
  double total(unsigned width) const;
  /// The part of `total` that goes to loads and stores whose addresses differ between lanes.
  double memory(unsigned width) const;
  /// The share of all loads and stores, by their cost, that `counts` accepts.
  double shareOfMemory(unsigned width, llvm::function_ref<bool(const llvm::Instruction&)> counts) const;
  /// The width at which the values that matter most fill one register.
  unsigned nativeWidth() const;
  /// Whether the access reaches a new cache line in each iteration of its loop.
  bool isColumnWalk(const llvm::Instruction& access) const { return columnWalks.contains(&access); }
  /// Whether scalar code would fill vectors with the iterations of a loop.
  bool hasRowVectors() const { return !rowVectorEntries.empty(); }

  /// For one vector, each time that it runs.
  double instructionCost(const llvm::Instruction& instruction, unsigned width) const;
  /// How often a vector runs each step of the control plan.
  std::vector<double> vectorFrequencies(unsigned width) const;

private:
  double registersFor(llvm::Type* type, unsigned width) const;
  double registersFor(const llvm::Value* value, unsigned width) const;
  /// Whether so many lanes, each on a line of its own, would evict each other.
  bool crowdsCache(const llvm::Instruction& access, unsigned width) const;
  double accessCost(const llvm::Instruction& access, unsigned width) const;
  double spillCost(const llvm::Loop& loop, unsigned width, double forwardedShare) const;
  double chainLatency(const llvm::Loop& loop, unsigned width) const;
  /// Of the longest path through one iteration of a loop, or through the code outside all loops.
  double pathLatency(const llvm::Loop* loop, unsigned width) const;
  double callCost(const llvm::CallInst& call, unsigned width) const;

  const ShapeAnalysis& shapes;
  Lowering& lowering;
  VectorUnit unit;
  CostTable table;
  /// How often one work-item runs each step of the control plan.
  std::vector<double> frequencies;
  llvm::DenseSet<const llvm::Instruction*> columnWalks;
  /// The accesses for which `walksOwnLine` holds.
  llvm::DenseSet<const llvm::Instruction*> lineWalks;
  /// Loops along rows that cannot be tiled, as they differ in length or are written. Scalar code takes each
  /// as one stream.
  llvm::DenseSet<const llvm::Loop*> streamLoops;
  /// The loops that `vectorisesAlongRow`, and how often one work-item enters each.
  llvm::DenseMap<const llvm::Loop*, double> rowVectorEntries;
};

} // namespace weft::compiler

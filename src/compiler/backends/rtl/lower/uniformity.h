#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/PostDominators.h>

namespace weft::compiler::rtl {

/// What all work-items of a group are sure to agree on.
class Uniformity {
public:
  Uniformity(const llvm::Function& kernel, const llvm::PostDominatorTree& joins);

  bool isShared(const llvm::Value& value) const { return !varying.contains(&value); }
  /// All of them run the block, equally often.
  bool runsAlike(const llvm::BasicBlock& block) const { return !varying.contains(&block); }

private:
  llvm::DenseSet<const llvm::Value*> varying;
};

} // namespace weft::compiler::rtl

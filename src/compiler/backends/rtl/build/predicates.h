// Branches as conditions. An iteration of a pipeline passes all its blocks, and runs those whose conditions
// hold. In a nest, it starts at the header to which the last iteration went back.
#pragma once

#include "compiler/backends/rtl/build/kernel_context.h"

#include <llvm/ADT/BitVector.h>

namespace weft::compiler::rtl {

/// Blocks are entered in their order, and only those that have been can be asked about.
class Predicates {
public:
  Predicates(Graph& graph, const Region& region, const llvm::LoopInfo& loops);

  bool contains(const llvm::BasicBlock* block) const { return numbers.contains(block); }
  bool isBackEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const {
    return numberOf(to) <= numberOf(from);
  }
  /// Whether an inner loop lies between the two, so that `use` may run in a later iteration.
  bool isLater(const llvm::BasicBlock* use, const llvm::BasicBlock* definition) const;
  /// Whether one iteration may run both.
  bool areOnOnePath(const llvm::BasicBlock* first, const llvm::BasicBlock* second);

  void enter(const llvm::BasicBlock* block);
  /// With the condition of the block's branch, if it has one.
  void leave(const llvm::BasicBlock* block, Wire condition);
  void finish();

  Wire of(const llvm::BasicBlock* block) { return given(numberOf(block), start); }
  Wire ofEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) {
    return edge(numberOf(from), to, start);
  }
  /// The same, but only good for choosing among the edges into `to`. It depends on less.
  Wire amongEdges(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  /// Whether the last iteration went back within the loop.
  Wire isInside(const llvm::Loop& loop);

private:
  /// Comes before all blocks, and leads to the headers.
  static constexpr unsigned start = 0;

  struct Block {
    const llvm::BasicBlock* block = nullptr;
    /// Within one iteration.
    unsigned dominator = 0, postDominator = 0;
    unsigned lastHeader = 0;
    /// Whether it runs if its dominator does.
    Wire local{};
    Wire condition{};
    /// For a header: whether the iteration starts there.
    Wire resumes{};
    llvm::BitVector reached{};
  };

  unsigned numberOf(const llvm::BasicBlock* block) const { return numbers.lookup_or(block, blocks.size()); }
  void findDominators();
  Wire given(unsigned number, unsigned earlier);
  Wire edge(unsigned from, const llvm::BasicBlock* to, unsigned earlier);

  const llvm::LoopInfo& loops;
  const Region& region;
  Wire always;
  std::vector<Block> blocks;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> numbers;
  llvm::DenseMap<std::pair<unsigned, unsigned>, Wire> known;
  llvm::MapVector<const llvm::Loop*, Wire> insides;
};

} // namespace weft::compiler::rtl

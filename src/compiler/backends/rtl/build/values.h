// The wires that stand for LLVM's values in one pipeline.
#pragma once

#include "compiler/backends/rtl/build/predicates.h"

namespace weft::compiler::rtl {

class Values {
public:
  Values(Graph& graph, const Region& region, KernelContext& context, Predicates& predicates)
      : graph(graph), region(region), context(context), predicates(predicates) {}

  /// As it is in `user`.
  Wires of(const llvm::Value* value, const llvm::BasicBlock* user);
  Wire scalar(const llvm::Value* value, const llvm::BasicBlock* user) { return of(value, user).front(); }
  Wire control(llvm::StringRef name, uint32_t firstBit, unsigned width);

  /// Also hands the value on to the other pipelines that use it.
  void define(const llvm::Instruction& instruction, Wires wires);
  void definePhi(const llvm::PHINode& phi);
  /// Gives the phis of another pipeline's first block their values.
  void leave(const llvm::BasicBlock* from, const llvm::BasicBlock* to);
  /// Once all blocks are built.
  void closeLoops();

private:
  Wires ofConstant(const llvm::Constant& value);
  Wires ofArgument(const llvm::Argument& argument);
  /// The bits of a leaf that a slot holds; the others are zero, or do not matter.
  std::pair<unsigned, unsigned> keptBits(const llvm::Value& value, unsigned width) const;
  Wires readSlots(const llvm::Value& value, bool isIncoming);
  void writeSlots(const llvm::Value& value, llvm::ArrayRef<Wire> wires, Wire enable, bool isIncoming);
  Wires enterLoop(const llvm::PHINode& phi, const llvm::Loop& loop);

  struct Counter {
    const llvm::PHINode* phi;
    Wires registers, values;
  };

  Graph& graph;
  const Region& region;
  KernelContext& context;
  Predicates& predicates;
  /// In the iteration that computes them, and in any later one.
  llvm::DenseMap<const llvm::Value*, Wires> fresh, lasting;
  std::vector<Counter> counters;
};

} // namespace weft::compiler::rtl

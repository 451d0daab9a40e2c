// What all pipelines of one kernel share while they are built.
#pragma once

#include "compiler/backends/rtl/build/narrow.h"
#include "compiler/backends/rtl/build/on_chip.h"

#include <llvm/IR/Dominators.h>

namespace weft::compiler::rtl {

/// The number of the first channel of each array.
using ChannelNumbers = llvm::DenseMap<const llvm::Value*, uint32_t>;

/// Blocks with one entry, in the order of the source, that become one pipeline.
struct Region {
  std::vector<const llvm::BasicBlock*> blocks;
  /// If they are those of a loop.
  const llvm::Loop* loop = nullptr;
};

class KernelContext {
public:
  /// Requires that `finishCopy` has run.
  KernelContext(llvm::Function& kernel, Optimiser& optimiser, const ChannelNumbers& channels,
                const HardwareOptions& options, Operators& operators, KernelHardware& hardware);

  /// The slot for one leaf of a value. A phi has another for the value with which its block is entered.
  uint32_t slotOf(const llvm::Value& value, unsigned leaf, unsigned width, bool isIncoming = false);
  uint32_t controlSlot(llvm::StringRef name, uint32_t firstBit, unsigned width);

  const llvm::Function& kernel;
  const llvm::DataLayout& layout;
  const ChannelNumbers& channels;
  const HardwareOptions& options;
  Operators& operators;
  KernelHardware& hardware;

  const llvm::LoopInfo& loops;
  const llvm::DominatorTree& dominators;
  llvm::ScalarEvolution& evolution;
  std::vector<const llvm::BasicBlock*> blocks;
  /// In `blocks`. It is the index of an `Exit` until the pipelines have their own.
  llvm::DenseMap<const llvm::BasicBlock*, uint32_t> positions;
  Narrowing narrowing;
  fpga::Addresses addresses;
  fpga::MemoryAccesses accesses;
  llvm::DenseMap<const fpga::Access*, unsigned> units;
  llvm::DenseMap<const llvm::Instruction*, const fpga::Access*> accessOf;
  OnChipMemories onChip;
  bool hasFence;

private:
  llvm::DenseMap<std::tuple<const llvm::Value*, unsigned, unsigned>, uint32_t> slots;
};

/// A name of the source, without what LLVM has added.
inline std::string nameOf(const llvm::Value& value) { return value.getName().split('.').first.str(); }

} // namespace weft::compiler::rtl

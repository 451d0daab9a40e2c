// Lays out `local` memory, private arrays and constant tables in banks of RAM.
#pragma once

#include "compiler/backends/fpga/memory_accesses.h"
#include "compiler/backends/rtl/build/hardware.h"

namespace weft::compiler::rtl {

/// A byte offset: `constant + sum(index * scale)`.
struct Offset {
  struct Term {
    const llvm::Value* index;
    int64_t scale;
    /// The index is below this; zero if nothing is known.
    uint64_t bound;

    auto operator<=>(const Term&) const = default;
  };

  llvm::SmallVector<Term, 2> terms;
  int64_t constant = 0;
  /// The variable, or else the pointer at which the search for one ended.
  const llvm::Value* base = nullptr;
};

Offset offsetOf(const llvm::Value* pointer, const llvm::DataLayout& layout);

/// Consecutive words lie in consecutive banks, in turn.
struct Memory {
  uint64_t bytes = 0;
  unsigned wordBytes = 0;
  /// In the kernel's.
  unsigned firstBank = 0;
  unsigned banks = 1;
  /// It is one of several that an array has been split into.
  bool isPart = false;
};

struct Placement {
  unsigned memory;
  Offset offset;
};

class OnChipMemories {
public:
  /// Adds to the banks and memories of `hardware`. `units` is as from `fpga::numberUnits`.
  llvm::Error plan(const llvm::Function& kernel, llvm::ArrayRef<fpga::Access> accesses,
                   const llvm::DenseMap<const fpga::Access*, unsigned>& units, KernelHardware& hardware);

  /// Null for an access of a buffer.
  const Placement* placementOf(const fpga::Access& access) const {
    auto found = placements.find(&access);
    return found == placements.end() ? nullptr : &found->second;
  }
  const Memory& memory(unsigned index) const { return memories[index]; }
  /// What pointers to a variable hold. Its memory ignores the high bits.
  uint32_t addressOf(const llvm::Value* variable) const { return addresses.lookup(variable); }

private:
  friend class Planner;

  std::vector<Memory> memories;
  llvm::DenseMap<const fpga::Access*, Placement> placements;
  llvm::DenseMap<const llvm::Value*, uint32_t> addresses;
};

/// The operand of a load, store or atomic operation.
inline const llvm::Value* pointerOf(const fpga::Access& access) {
  return access.instruction->getOperand(llvm::isa<llvm::StoreInst>(access.instruction) ? 1 : 0);
}

/// Without the padding of a vector of three.
unsigned bytesOf(const fpga::Access& access);

} // namespace weft::compiler::rtl

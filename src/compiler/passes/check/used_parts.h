// Clang loads all of a vector to read one component, and a copy moves bytes that mean nothing. This finds
// what a kernel really reads.
#pragma once

#include "compiler/passes/check/copies.h"

#include <llvm/ADT/APInt.h>

namespace weft::compiler {

/// Bytes of one access, to be compared with the stamps.
struct Part {
  /// Where that is done: at the access, or at a later use that may not be reached.
  llvm::Instruction* place;
  /// If not null, the part is the component with this index, and `offset` is zero.
  llvm::Value* index;
  uint64_t offset;
  uint64_t length;
  /// Those of `Reads`, `MayHaveGaps` and `OnlyProbes` that hold for it.
  unsigned flags;
};

class UsedParts {
public:
  explicit UsedParts(llvm::Function& function);

  llvm::SmallVector<Part> of(llvm::LoadInst& load) const;

private:
  /// What becomes of a component in the end.
  enum Fate : uint8_t {
    /// It decides a branch, an address or a scalar that is stored.
    Used,
    /// It is stored as part of a vector, which need not be whole.
    Stored,
    /// It is stored by a copy of a structure.
    Copied,
  };
  /// For each fate, a bit for each component.
  using Demand = std::array<llvm::APInt, Copied + 1>;

  Demand demandOf(const llvm::Use& use) const;
  void addParts(llvm::LoadInst& load, llvm::Instruction& place, Demand demand,
                llvm::SmallVectorImpl<Part>& parts) const;

  PaddedObjects paddedObjects;
  llvm::DenseMap<const llvm::Value*, Demand> demands;
};

} // namespace weft::compiler

// A copy of a structure may take in padding and unwritten members. The optimiser breaks it into loads and
// stores, which must still be told from those of the source.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

/// Marks each new copy in a way that its pieces inherit. If it may read local memory, it also gets a probe: a
/// call that is given the whole source and its length.
void markCopies(llvm::Function& function);
bool isPartOfCopy(const llvm::Instruction& access);
bool isProbe(const llvm::Instruction& instruction);
/// Drops the probes of copies that read no local memory after all, or nothing.
void dropNeedlessProbes(llvm::Function& function);

/// Finds the loads that copy a structure word by word, as an asynchronous copy does.
class PaddedObjects {
public:
  explicit PaddedObjects(const llvm::Function& function);

  /// Whether `load` only copies, from an object that the kernel treats as having padding.
  bool isCopiedBy(const llvm::LoadInst& load) const;
  /// Requires `isCopiedBy(load)`. False if it is sure to read part of a member.
  bool mayReadOnlyPadding(const llvm::LoadInst& load) const;

private:
  bool mayHavePadding(llvm::Type* type);

  const llvm::DataLayout& layout;
  llvm::DenseMap<llvm::Type*, bool> types;
  llvm::DenseSet<const llvm::Value*> objects;
  /// Those whose padding is not just the fourth component of vectors.
  llvm::DenseSet<const llvm::Value*> structures;
};

} // namespace weft::compiler

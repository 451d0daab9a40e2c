// What a function does with a private variable, or with a routine's parameter that may point into one.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

constexpr llvm::Align widestGrain = llvm::Align::Constant<8>();

struct Uses {
  /// The variable or parameter comes first.
  llvm::SetVector<llvm::Value*> pointers;
  /// All other users, among them the calls of routines.
  llvm::SetVector<llvm::Instruction*> accesses;
  /// The operands of those calls.
  llvm::SmallVector<llvm::Use*> passed;
  bool escapes = false;
  /// What each pointer's offset in the variable is proved to be a multiple of. The alignment that an access
  /// states is not to be trusted, since kernels cast pointers into arrays of bytes.
  llvm::DenseMap<const llvm::Value*, llvm::Align> alignments;
  /// No more than this is taken as proved.
  llvm::Align mostAlignment = widestGrain;

  llvm::Align alignmentOf(const llvm::Value* pointer) const {
    return std::min(alignments.lookup_or(pointer, widestGrain), mostAlignment);
  }
};

Uses findUses(llvm::Value& root, llvm::Align mostAlignment = widestGrain);

/// The type in whose elements a load or store is made: its own, or narrower integers if it may be unaligned.
llvm::Type* piecesOf(const llvm::Instruction& access, const Uses& uses);

/// Whether some path leads from one use, through a barrier, to another.
bool lastsAcrossBarrier(const Uses& uses, llvm::ArrayRef<llvm::Instruction*> barriers);

/// The size of the pieces in which work-items can take turns, such that no access straddles two. Zero if any
/// would do, and empty if none does.
std::optional<uint64_t> interleavingGrain(const Uses& uses);

} // namespace weft::compiler

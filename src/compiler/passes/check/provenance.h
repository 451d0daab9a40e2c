// Follows each pointer back to the argument or variable that it was made from.
#pragma once

#include "image/image.h"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// Values that are computed wherever the pointer is.
struct Origin {
  /// The pointer lies `before + offset` bytes into its object. The first part is the work of the host.
  llvm::Value* before;
  llvm::Value* offset;
  llvm::Value* readableBytes;
  llvm::Value* writableBytes;
  /// As `abi::Bounds::object`.
  llvm::Value* object;
};

class Provenance {
public:
  /// `host` points to the `abi::Checks`. The names of objects are added to `names`.
  Provenance(llvm::Instruction& host, const image::KernelInfo& info, std::vector<std::string>& names);

  /// The runtime looks up a pointer that was loaded from memory or made from a number. Where one object ends
  /// and another starts, that is the first if `access` lies before the pointer.
  Origin of(llvm::Value* pointer, llvm::Instruction& access);

  /// Whether only the built-in library can have made the pointer.
  bool isTrusted(const llvm::Value* pointer) const;

  /// For a call of one of the routines of `copyRoutinesForChecks`: passes the origins of its pointers.
  void handOn(llvm::CallInst& call);
  /// Tells such a routine which of its pointers this call does not trust. Requires: the same has been done
  /// for all calls of this function.
  void spreadDistrust(const llvm::CallInst& call) const;

private:
  /// `mayBeEnd` says whether a lookup prefers an object that ends at a pointer.
  Origin follow(llvm::Value* pointer, bool mayBeEnd);
  Origin ofRoot(llvm::Value* root, bool mayBeEnd);
  Origin ofPhi(llvm::PHINode& phi, bool mayBeEnd);
  Origin ofVariable(const llvm::Value& variable, uint64_t bytes, bool isWritable);
  Origin load(llvm::Value* bounds, llvm::Value* root);

  llvm::Instruction& host;
  const image::KernelInfo& info;
  std::vector<std::string>& names;
  llvm::IRBuilder<> builder;
  /// For each value of `mayBeEnd`.
  std::array<llvm::DenseMap<llvm::Value*, Origin>, 2> origins;
};

/// The arguments, variables, loads and the like that `pointer` may be made from.
llvm::SmallVector<const llvm::Value*> rootsOf(const llvm::Value* pointer);
bool mayBeLocal(const llvm::Value* pointer);

/// Loads a field that does not change while the entry point runs.
llvm::Value* loadFixedField(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* record, size_t offset);

} // namespace weft::compiler

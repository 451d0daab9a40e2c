// The operations that each family of GPUs spells in its own way.
#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// An `i32` of zero that NVIDIA's driver cannot tell from any other number.
llvm::Value* hiddenZero(llvm::IRBuilder<>& builder);

class GpuOperations {
public:
  explicit GpuOperations(const llvm::TargetMachine& machine);

  bool isNvidia() const { return nvidia; }
  unsigned warpSize() const { return warp; }

  /// Both are `i32`s, within one grid of the hardware.
  llvm::Value* localId(llvm::IRBuilder<>& builder, unsigned dimension) const;
  llvm::Value* groupId(llvm::IRBuilder<>& builder, unsigned dimension) const;

  /// Replaces the primitives of `builtins/primitives.h` that an item function still calls, and narrows the
  /// scope of its atomics and fences to the device or the work-group.
  void lowerPrimitives(llvm::Function& function, Optimiser& optimiser) const;

private:
  /// Null if this is no such primitive.
  llvm::Value* answerQuery(llvm::StringRef name, llvm::CallInst& call) const;
  /// For a barrier or a cross-lane primitive. `members` is from `computeWarpMasks`, and only NVIDIA needs it.
  void lowerCooperation(llvm::CallInst& call, llvm::Value* members) const;
  void barrier(llvm::IRBuilder<>& builder, bool isWholeGroup, llvm::Value* members) const;
  llvm::Value* ballot(llvm::IRBuilder<>& builder, llvm::Value* predicate, llvm::Value* members) const;
  llvm::Value* shuffle(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Value* from,
                       llvm::Value* members) const;
  void narrowScope(llvm::Instruction& atomic) const;

  bool nvidia;
  unsigned warp;
};

} // namespace weft::compiler

#pragma once

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

/// What the vectoriser needs to know about a CPU.
struct VectorUnit {
  unsigned registerBits = 128;
  unsigned registerCount = 16;
  /// Masks have registers of their own, and any access may be masked.
  bool hasMaskRegisters = false;
  /// For elements of 32 and 64 bits.
  bool hasMaskedAccess = false;
  bool hasGather = false;
  bool hasScatter = false;
  bool hasFma = true;
  bool hasHalfArithmetic = false;
  bool convertsHalves = true;
  /// Refining an estimate of a reciprocal root is faster than dividing.
  bool hasRootEstimate = false;

  /// Whether one instruction can make a load or store at any addresses.
  bool gathers(const llvm::Instruction& access) const {
    llvm::Type* type = getLoadStoreType(&access);
    return (isa<llvm::LoadInst>(access) ? hasGather : hasScatter) && !type->isVectorTy() &&
           access.getDataLayout().getTypeSizeInBits(type) >= 32;
  }
};

} // namespace weft::compiler

#pragma once

#include "compiler/analysis/accesses.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

/// CPUs whose costs differ enough to change a schedule.
enum class CpuFamily : uint8_t { Unknown, Zen3, Zen4, Zen5, Skylake, SapphireRapids, Neoverse };

/// What the vectoriser needs to know about a CPU.
struct VectorUnit {
  unsigned registerBits = 128;
  unsigned registerCount = 16;
  /// Masks have registers of their own: AVX-512.
  bool hasMaskRegisters = false;
  /// SVE has such registers too, but for vectors of a fixed length LLVM keeps masks in ordinary ones.
  bool isSve = false;
  /// For elements of 32 and 64 bits.
  bool hasMaskedAccess = false;
  bool hasGather = false;
  bool hasScatter = false;
  bool hasFma = true;
  bool hasHalfArithmetic = false;
  bool convertsHalves = true;
  /// Refining an estimate of a reciprocal root is faster than dividing.
  bool hasRootEstimate = false;

  CpuFamily family = CpuFamily::Unknown;
  /// Where all lanes are active, those instructions are faster than an access for each lane: if the addresses
  /// are in a vector anyway, and if they are a stride apart.
  bool prefersGathers = true;
  bool prefersStridedGathers = true;

  /// Any access may be masked, at little cost.
  bool masksEveryAccess() const { return hasMaskRegisters || isSve; }

  bool prefersInstruction(const llvm::Instruction& access, AccessPattern pattern) const {
    return gathers(access) && (pattern == AccessPattern::Strided ? prefersStridedGathers : prefersGathers);
  }

  /// Whether one instruction can make a load or store at any addresses.
  bool gathers(const llvm::Instruction& access) const {
    llvm::Type* type = getLoadStoreType(&access);
    return (isa<llvm::LoadInst>(access) ? hasGather : hasScatter) && !type->isVectorTy() &&
           access.getDataLayout().getTypeSizeInBits(type) >= 32;
  }
};

} // namespace weft::compiler

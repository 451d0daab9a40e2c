// Why an optimisation may be missed, and what users can do about it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

enum class Cause : uint8_t {
  None,
  Volatile,
  Atomic,
  Aliasing,
  Stride,
  UnknownStride,
  LoadedIndex,
  DivergentIndex,
  NonLinearIndex,
  OddType,
  FarApart,
  DivergentBranch,
  DivergentLoop,
  WideDivision,
  DoublePromotion,
  SerialCall,
  PrivateBlock,
  ScalarByCost,
  SpinWait,
  TurnedOff,
  Spills,
  BankConflict,
  Gaps,
  UnknownDistance,
  RequestedUnit,
  UnknownTripCount,
  HugeUnrolling,
  MemoryDependence,
  /// Work-items may talk through it, so it must stay.
  SharedVolatile,
};

/// A few words, which scripts may match.
llvm::StringRef nameOf(Cause cause);
llvm::StringRef remedyFor(Cause cause);

} // namespace weft::compiler

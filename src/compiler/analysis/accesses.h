// How the lanes of a load or store lie in memory.
#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace weft::compiler {

enum class AccessPattern : uint8_t {
  /// One address for all lanes.
  Uniform,
  /// One lane after another, without gaps.
  Consecutive,
  Reversed,
  /// A small constant stride: wide loads, then shuffles.
  Interleaved,
  /// A larger stride, or one known only at run time.
  Strided,
  Gather,
  /// Volatile, atomic or of a type that vectors cannot hold: lane by lane.
  Serial,
};

struct Access {
  AccessPattern pattern;
  /// The pattern holds only in vectors that pass a run-time test.
  bool guessed = false;
};

/// Requires: a load or a store.
Access classifyAccess(const llvm::Instruction& access, const ShapeAnalysis& shapes);

/// The access in words, for users.
std::string describe(Access access);

/// Whether the memory around the access is this thread's own and padded, so that idle lanes may read it and
/// write it back.
bool isOwnPaddedMemory(const llvm::Value* address, const ShapeAnalysis& shapes);

} // namespace weft::compiler

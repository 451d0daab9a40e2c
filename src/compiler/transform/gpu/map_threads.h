// How the work-items of a kernel that cannot tell how they are grouped become threads.
#pragma once

#include "compiler/transform/optimiser.h"

namespace weft::compiler {

/// Whether the function asks for no local id, group id, or size or number of groups.
bool ignoresGroups(const llvm::Function& item);

/// The dimension along which warps make the fewest scattered accesses.
unsigned chooseWarpDimension(llvm::Function& item, Optimiser& optimiser);

struct CoarseBody {
  /// As from `vectorise`; null if the kernel would not gain.
  llvm::Function* function = nullptr;
  unsigned items = 1;
};

/// A short kernel that only streams through memory cannot keep enough bytes in flight with one work-item in
/// each thread. This gives it a body that runs a few neighbours with accesses of 16 bytes.
CoarseBody makeCoarseBody(llvm::Function& item, Optimiser& optimiser);

/// Whether every vector access of an entry point is aligned so that it can be one instruction.
bool hasOnlyAlignedVectors(const llvm::Function& entry);

} // namespace weft::compiler

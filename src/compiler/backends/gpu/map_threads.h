// How the work-items of a kernel that cannot tell how they are grouped become threads.
#pragma once

#include "compiler/pipeline/lowering.h"
#include "compiler/pipeline/optimiser.h"

namespace weft::compiler {

/// Lets a kernel that ties work-items to their groups only by ids use global ids instead.
void untieGroups(Kernel& kernel, Lowering& lowering);

/// Finds out whether the runtime may choose the blocks, and then the dimension along which warps make the
/// fewest scattered accesses.
void chooseThreads(Kernel& kernel, Lowering& lowering);

struct CoarseBody {
  /// As from `vectorise`; null if the kernel would not gain.
  llvm::Function* function = nullptr;
  unsigned items = 1;
};

/// A short kernel that only streams through memory cannot keep enough bytes in flight with one work-item in
/// each thread. This gives it a body that runs a few neighbours with accesses of 16 bytes.
CoarseBody makeCoarseBody(llvm::Function& item, Lowering& lowering);

/// Whether every vector access of an entry point is aligned so that it can be one instruction.
bool hasOnlyAlignedVectors(const llvm::Function& entry);

} // namespace weft::compiler
